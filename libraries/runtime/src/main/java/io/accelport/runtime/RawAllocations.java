package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The buffers of one device that their users know by address alone. They may be of several backends, after a swap. */
final class RawAllocations {
    private final Device device;
    private final Map<Long, DeviceBuffer> byAddress = new ConcurrentHashMap<>();

    RawAllocations(Device device) {
        this.device = device;
    }

    long allocate(DeviceStream stream, long bytes) {
        DeviceBuffer buffer = stream.allocate(bytes);
        long address = buffer.address();
        if (bytes == 0 || byAddress.merge(address, buffer, (old, fresh) -> old.isStale() ? fresh : old) == buffer) {
            return address;
        }
        // A backend that is draining has the same address out, in its own address space.
        try (buffer) {
            return allocate(stream, bytes);
        }
    }

    void recordUse(long address, DeviceStream stream) {
        if (address != 0) {
            stream.recordUse(known(byAddress.get(address), address));
        }
    }

    void free(long address) {
        if (address != 0) {
            known(byAddress.remove(address), address).close();
        }
    }

    private DeviceBuffer known(@Nullable DeviceBuffer buffer, long address) {
        if (buffer == null) {
            throw new BadArgumentException("0x" + Long.toHexString(address)
                    + " is not the start of a raw allocation on " + device + ", or it was already freed.");
        }
        return buffer;
    }
}
