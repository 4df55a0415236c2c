package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A buffer in the driver's own host memory that stays mapped, which is how OpenCL drivers give out pinned pages. */
final class OpenClPinnedMemory implements PinnedMemory {
    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final Map<Long, Long> buffersByAddress;

    OpenClPinnedMemory(DriverSession session, OpenClApi api, DriverErrors errors, OpenClDevices devices) {
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        buffersByAddress = session.shared("pinnedBuffers", ConcurrentHashMap::new);
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        // A queue of its own keeps the mapping from waiting behind a stream's work.
        long queue = devices.newQueue(device, StreamPriority.NORMAL);
        try (Scratch scratch = Scratch.open()) {
            long status = scratch.word();
            long flags = OpenClApi.CL_MEM_READ_WRITE | OpenClApi.CL_MEM_ALLOC_HOST_PTR;
            long buffer = api.clCreateBuffer(devices.context(device), flags, bytes, 0, status);
            errors.check(scratch.getInt(status), device, "clCreateBuffer");
            long access = OpenClApi.CL_MAP_READ | OpenClApi.CL_MAP_WRITE;
            long address = api.clEnqueueMapBuffer(queue, buffer, 1, access, 0, bytes, 0, 0, 0, status);
            if (scratch.getInt(status) != 0) {
                api.clReleaseMemObject(buffer);
                throw errors.failure(scratch.getInt(status), device, "clEnqueueMapBuffer");
            }
            buffersByAddress.put(address, buffer);
            return address;
        } finally {
            api.clReleaseCommandQueue(queue);
        }
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        Long buffer = buffersByAddress.remove(address);
        if (buffer == null) {
            throw new BadArgumentException("0x" + Long.toHexString(address) + " is not pinned memory of OpenCL.");
        }
        try {
            unmap(device, buffer, address);
        } finally {
            api.clReleaseMemObject(buffer);
        }
    }

    private void unmap(int device, long buffer, long address) {
        long queue = devices.newQueue(device, StreamPriority.NORMAL);
        try {
            errors.check(
                    api.clEnqueueUnmapMemObject(queue, buffer, address, 0, 0, 0), device, "clEnqueueUnmapMemObject");
            errors.check(api.clFinish(queue), device, "clFinish");
        } finally {
            api.clReleaseCommandQueue(queue);
        }
    }
}
