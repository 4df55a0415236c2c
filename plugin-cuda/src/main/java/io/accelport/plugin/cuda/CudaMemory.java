package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;

/** Device memory and copies. */
record CudaMemory(CudaApi api, CallChecks checks, StreamProvider streams) implements AllocatorHooks {
    @Override
    public long allocate(int device, long bytes) {
        return checks.longFrom(device, "cuMemAlloc", out -> api.cuMemAlloc(out, bytes));
    }

    @Override
    public void free(int device, long address, long bytes) {
        // The header says only that freeing "may" wait.
        CallChecks.releaseAfter(
                () -> streams.synchronizeDevice(device),
                () -> checks.check(api.cuMemFree(address), device, "cuMemFree"));
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        checks.check(
                api.cuMemcpyHtoDAsync(target, source.address(), source.size(), stream), device, "cuMemcpyHtoDAsync");
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        checks.check(
                api.cuMemcpyDtoHAsync(target.address(), source, target.size(), stream), device, "cuMemcpyDtoHAsync");
    }

    /** With pageable memory, the driver's asynchronous copies may wait for the stream. */
    @Override
    public boolean needsPinnedMemory() {
        return true;
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        checks.check(api.cuMemcpyDtoDAsync(target, source, bytes, stream), device, "cuMemcpyDtoDAsync");
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        checks.check(api.cuMemsetD8Async(address, Byte.toUnsignedInt(value), bytes, stream), device, "cuMemsetD8Async");
    }

    @Override
    public long freeBytes(int device) {
        try (Scratch scratch = Scratch.open()) {
            return checks.longFrom(device, "memoryInfo", free -> api.memoryInfo(free, scratch.word()));
        }
    }

    @Override
    public int alignment() {
        return 256;
    }
}
