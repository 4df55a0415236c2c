package io.accelport.allocator.cache;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Allocations known by their address alone, for native libraries that ask for memory through a callback. */
public final class RawBlocks {
    private record Held(Block block, long ticket) {}

    private final CachingAllocator allocator;
    private final DeviceId device;
    private final Map<Long, Held> byAddress = new ConcurrentHashMap<>();

    RawBlocks(CachingAllocator allocator, DeviceId device) {
        this.allocator = allocator;
        this.device = device;
    }

    /** Returns the address of a new block; 0, which counts nowhere, for 0 bytes. */
    public long allocate(StreamCache stream, long bytes) {
        if (bytes == 0) {
            return 0;
        }
        Block block = allocator.allocate(stream, bytes);
        long address = block.address();
        byAddress.put(address, new Held(block, block.ticket()));
        return address;
    }

    public void recordStream(long address, StreamCache stream) {
        if (address == 0) {
            return;
        }
        Held held = byAddress.get(address);
        if (held == null || held.block().ticket() != held.ticket()) {
            throw unknown(address);
        }
        allocator.recordStream(held.block(), held.ticket(), stream);
    }

    /** Frees the block at an address from {@link #allocate}, and does nothing for 0. */
    public void free(long address) {
        if (address == 0) {
            return;
        }
        Held held = byAddress.remove(address);
        if (held == null || !allocator.free(held.block(), held.ticket())) {
            throw unknown(address);
        }
    }

    private BadArgumentException unknown(long address) {
        return new BadArgumentException("0x" + Long.toHexString(address) + " is not the start of a raw allocation on "
                + device + ", or it was already freed.");
    }
}
