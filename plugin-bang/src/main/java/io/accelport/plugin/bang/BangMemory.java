package io.accelport.plugin.bang;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.AccelportException;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.StreamProvider;

/** Device memory and copies. Cambricon promises no alignment, so none is claimed beyond the default. */
record BangMemory(CnrtApi api, FaultChecks checks, StreamProvider queues) implements AllocatorHooks {
    @Override
    public long allocate(int device, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = api.cnrtMalloc(out, bytes);
            if (status == 0) {
                return scratch.getLong(out);
            }
            // The caller may recover, and other code on this thread must not find the error later.
            int unused = api.cnrtGetLastError();
            AccelportException failure = checks.failure(status, device, "cnrtMalloc");
            // Some releases report a full device only as a failed call into the driver.
            throw status == BangErrors.DRIVER_CALL_FAILED && !(failure instanceof DeviceLostException)
                    ? new OutOfDeviceMemoryException(checks.errors().describe(status, device, "cnrtMalloc"))
                    : failure;
        }
    }

    @Override
    public void free(int device, long address, long bytes) {
        CallChecks.releaseAfter(
                () -> queues.synchronizeDevice(device), () -> checks.check(api.cnrtFree(address), device, "cnrtFree"));
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        queueCopy(device, stream, source.address(), target, source.size(), CnrtApi.HOST_TO_DEVICE);
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        queueCopy(device, stream, source, target.address(), target.size(), CnrtApi.DEVICE_TO_HOST);
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        queueCopy(device, stream, source, target, bytes, CnrtApi.DEVICE_TO_DEVICE);
    }

    private void queueCopy(int device, long queue, long source, long target, long bytes, int direction) {
        checks.checkQueue(
                api.cnrtMemcpyAsync(target, source, bytes, queue, direction), device, "cnrtMemcpyAsync", queue);
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        int status = api.cnrtMemsetAsync(address, Byte.toUnsignedInt(value), bytes, stream);
        checks.checkQueue(status, device, "cnrtMemsetAsync", stream);
    }

    @Override
    public long freeBytes(int device) {
        try (Scratch scratch = Scratch.open()) {
            return checks.longFrom(device, "cnrtMemGetInfo", free -> api.cnrtMemGetInfo(free, scratch.word()));
        }
    }
}
