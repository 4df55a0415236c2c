package io.accelport.plugin.bang;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.memory.PinnedMemory;

/** Pinned memory. Kernels cannot reach it, so it cannot hold assertion records. */
record BangPinnedMemory(CnrtApi api, CallChecks checks) implements PinnedMemory {
    @Override
    public long allocatePinned(int device, long bytes) {
        return checks.longFrom(device, "cnrtHostMalloc", out -> api.cnrtHostMalloc(out, bytes));
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        checks.check(api.cnrtFreeHost(address), device, "cnrtFreeHost");
    }
}
