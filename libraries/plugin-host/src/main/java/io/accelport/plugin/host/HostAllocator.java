package io.accelport.plugin.host;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PeerAccess;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Off-heap memory, which every device can reach. */
final class HostAllocator implements AllocatorHooks, PeerAccess {
    /** A cache line, and the widest vector. */
    private static final int ALIGNMENT = 64;

    private final Machine machine;
    private final HostStreams streams;
    private final Map<Long, Long> sizesByAddress;

    HostAllocator(Machine machine, HostStreams streams) {
        this.machine = machine;
        this.streams = streams;
        sizesByAddress = machine.part("allocations", ConcurrentHashMap::new);
    }

    @Override
    public long allocate(int device, long bytes) {
        machine.checkAlive(device, "allocate");
        if (bytes <= 0) {
            throw new BadArgumentException("host:" + device + " cannot allocate " + bytes + " bytes.");
        }
        machine.take(device, "allocate", bytes);
        try {
            long address = HostMemory.allocate(bytes, ALIGNMENT);
            sizesByAddress.put(address, bytes);
            return address;
        } catch (OutOfDeviceMemoryException e) {
            machine.giveBack(bytes);
            throw Machine.outOfMemory(device, "allocate", "the operating system refused " + bytes + " bytes");
        }
    }

    @Override
    public void free(int device, long address, long bytes) {
        streams.drain(device);
        if (!sizesByAddress.remove(address, bytes)) {
            throw new BadArgumentException("host:" + device + " has no allocation of " + bytes + " bytes at 0x"
                    + Long.toHexString(address) + ".");
        }
        release(address, bytes);
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        streams.submit(device, stream, "upload", new Work.Copy(source, HostRegion.at(target, source.size())));
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        streams.submit(device, stream, "download", new Work.Copy(HostRegion.at(source, target.size()), target));
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        streams.submit(
                device, stream, "copy", new Work.Copy(HostRegion.at(source, bytes), HostRegion.at(target, bytes)));
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        streams.submit(device, stream, "fill", new Work.Fill(HostRegion.at(address, bytes), value));
    }

    @Override
    public long freeBytes(int device) {
        return machine.freeBytes();
    }

    @Override
    public int alignment() {
        return ALIGNMENT;
    }

    @Override
    public boolean canAccess(int device, int peer) {
        return device != peer;
    }

    @Override
    public void enableAccess(int device, int peer) {
        // The devices share one address space from the start.
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        copy(device, stream, source, target, bytes);
    }

    /** Frees what the core could not, as on a lost device. */
    void releaseAll() {
        sizesByAddress.forEach(this::release);
        sizesByAddress.clear();
    }

    private void release(long address, long bytes) {
        HostMemory.free(address);
        machine.giveBack(bytes);
    }
}
