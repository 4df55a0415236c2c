package io.accelport.plugin.opencl;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Coarse-grained shared virtual memory. OpenCL does not tell how much is free, and its drivers promise more than they
 * have, so this counts what it has handed out and stops at the device's size.
 */
final class OpenClMemory implements AllocatorHooks {
    /** The size of OpenCL's largest type, and the most that every driver accepts. */
    private static final int ALIGNMENT = 128;

    private final OpenClApi api;
    private final OpenClDevices devices;
    private final OpenClStreams streams;
    private final AtomicLongArray allocated;
    private final NavigableMap<Long, Long> sizesByAddress;

    OpenClMemory(DriverSession session, OpenClApi api, OpenClDevices devices, OpenClStreams streams) {
        this.api = api;
        this.devices = devices;
        this.streams = streams;
        allocated = session.shared("allocatedBytes", () -> new AtomicLongArray(devices.count()));
        sizesByAddress = session.shared("allocations", ConcurrentSkipListMap::new);
    }

    @Override
    public long allocate(int device, long bytes) {
        long largest = devices.facts(device).largestAllocation();
        if (bytes > largest) {
            throw refusal(
                    device, bytes, "its driver allows at most " + ByteSizes.format(largest) + " in one allocation");
        }
        long context = devices.context(device);
        boolean fits =
                allocated.addAndGet(device, bytes) <= devices.properties(device).totalBytes();
        long address = fits ? api.clSVMAlloc(context, OpenClApi.CL_MEM_READ_WRITE, bytes, ALIGNMENT) : 0;
        if (address == 0) {
            allocated.addAndGet(device, -bytes);
            throw refusal(
                    device, bytes, fits ? "clSVMAlloc refused" : ByteSizes.format(freeBytes(device)) + " is free");
        }
        sizesByAddress.put(address, bytes);
        return address;
    }

    /** Returns the start and the size of the allocation that holds a range, or null for memory from elsewhere. */
    Map.@Nullable Entry<Long, Long> allocationAround(long address, long bytes) {
        Map.Entry<Long, Long> before = sizesByAddress.floorEntry(address);
        return before != null && address + bytes <= before.getKey() + before.getValue() ? before : null;
    }

    static OutOfDeviceMemoryException refusal(int device, long bytes, String cause) {
        return new OutOfDeviceMemoryException(OpenClProvider.TYPE + ":" + device + " cannot allocate "
                + ByteSizes.format(bytes) + ": " + cause + ".");
    }

    @Override
    public void free(int device, long address, long bytes) {
        // clSVMFree does not wait for the commands that use the memory. On a lost device none is left to wait for.
        try {
            streams.synchronizeDevice(device);
        } catch (DeviceLostException lost) {
            release(device, address, bytes);
            throw lost;
        }
        release(device, address, bytes);
    }

    private void release(int device, long address, long bytes) {
        sizesByAddress.remove(address);
        api.clSVMFree(devices.context(device), address);
        allocated.addAndGet(device, -bytes);
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        copy(device, stream, source.address(), target, source.size());
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        copy(device, stream, source, target.address(), target.size());
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        streams.submit(
                device,
                stream,
                "clEnqueueSVMMemcpy",
                (scratch, out) -> api.clEnqueueSVMMemcpy(stream, 0, target, source, bytes, 0, 0, out));
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        // A word of eight equal bytes starts with that byte in either byte order.
        long pattern = Byte.toUnsignedLong(value) * 0x0101010101010101L;
        streams.submit(
                device,
                stream,
                "clEnqueueSVMMemFill",
                (scratch, out) -> api.clEnqueueSVMMemFill(stream, address, scratch.word(pattern), 1, bytes, 0, 0, out));
    }

    @Override
    public long freeBytes(int device) {
        return Math.max(0, devices.properties(device).totalBytes() - allocated.get(device));
    }

    @Override
    public int alignment() {
        return ALIGNMENT;
    }
}
