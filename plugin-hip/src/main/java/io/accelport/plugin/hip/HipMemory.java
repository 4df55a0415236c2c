package io.accelport.plugin.hip;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostRegion;

/** Device memory and copies. AMD promises no alignment, so none is claimed beyond the default. */
record HipMemory(HipApi api, CallChecks checks, HipVersion version, HostFreeLock lock) implements AllocatorHooks {
    @Override
    public long allocate(int device, long bytes) {
        return lock.allocate(() -> checks.longFrom(device, "hipMalloc", out -> api.hipMalloc(out, bytes)));
    }

    @Override
    public void free(int device, long address, long bytes) {
        // This waits for all of the device's streams by itself.
        checks.check(api.hipFree(address), device, "hipFree");
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        queueCopy(device, stream, source.address(), target, source.size(), HipApi.HOST_TO_DEVICE);
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        queueCopy(device, stream, source, target.address(), target.size(), HipApi.DEVICE_TO_HOST);
    }

    /** With pageable memory, the driver's asynchronous copies may wait for the stream. */
    @Override
    public boolean needsPinnedMemory() {
        return true;
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        queueCopy(device, stream, source, target, bytes, HipApi.DEVICE_TO_DEVICE);
    }

    private void queueCopy(int device, long stream, long source, long target, long bytes, int direction) {
        checks.check(api.hipMemcpyAsync(target, source, bytes, direction, stream), device, "hipMemcpyAsync");
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        int pattern = Byte.toUnsignedInt(value);
        int status = api.hipMemsetAsync(address, pattern, bytes, stream);
        long end = address + bytes;
        if (status == HipErrors.INVALID_VALUE && version.fillsStopAtMappings() && endOfPart(address, end) < end) {
            status = 0;
            for (long start = address; start < end && status == 0; ) {
                long next = endOfPart(start, end);
                status = api.hipMemsetAsync(start, pattern, next - start, stream);
                start = next;
            }
        }
        checks.check(status, device, "hipMemsetAsync");
    }

    /** Returns where a range leaves the mapping in which it starts, or its end if it does not. */
    private long endOfPart(long start, long end) {
        try (Scratch scratch = Scratch.open()) {
            long base = scratch.word();
            long size = scratch.word();
            long limit = api.addressRange(base, size, start) == 0 ? scratch.getLong(base) + scratch.getLong(size) : end;
            return limit > start ? Math.min(limit, end) : end;
        }
    }

    @Override
    public long freeBytes(int device) {
        try (Scratch scratch = Scratch.open()) {
            return checks.longFrom(device, "memoryInfo", free -> api.memoryInfo(free, scratch.word()));
        }
    }
}
