package io.accelport.conformance.bugs;

import io.accelport.spi.Backend;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Drivers that mishandle bindings, allocations and pinned memory. */
final class ResourceBugs {
    private ResourceBugs() {}

    /** Saved bindings live in a per-thread stack of four, whose top is overwritten by deeper nesting. */
    static final class BindingStackHoldsFour extends SoundDriver {
        private final ThreadLocal<List<Long>> saved = ThreadLocal.withInitial(ArrayList::new);

        BindingStackHoldsFour(Backend real) {
            super(real);
        }

        @Override
        public long bind(int device) {
            long token = super.bind(device);
            List<Long> stack = saved.get();
            stack.add(token);
            if (stack.size() > 4) {
                stack.set(3, token);
            }
            return token;
        }

        @Override
        public void restore(long token) {
            List<Long> stack = saved.get();
            super.restore(stack.isEmpty() ? token : stack.remove(stack.size() - 1));
        }
    }

    /** An allocation that fails keeps the 64 KiB of page tables that it had taken. */
    static final class FailedAllocationKeepsScratch extends SoundDriver {
        FailedAllocationKeepsScratch(Backend real) {
            super(real);
        }

        @Override
        public long allocate(int device, long bytes) {
            try {
                return super.allocate(device, bytes);
            } catch (OutOfDeviceMemoryException e) {
                super.allocate(device, 65536);
                throw e;
            }
        }
    }

    /** A failed page creation stays in the thread's last error, and its next fill reports it. */
    static final class OutOfMemoryStaysLastError extends SoundDriver {
        @SuppressWarnings("ThreadLocalUsage") // Each backend has its own.
        private final ThreadLocal<OutOfDeviceMemoryException> lastError = new ThreadLocal<>();

        OutOfMemoryStaysLastError(Backend real) {
            super(real);
        }

        @Override
        public long createPage(int device, long bytes) {
            try {
                return super.createPage(device, bytes);
            } catch (OutOfDeviceMemoryException e) {
                lastError.set(e);
                throw e;
            }
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            OutOfDeviceMemoryException error = lastError.get();
            if (error != null) {
                lastError.remove();
                throw new DriverException("The fill could not be launched.", error);
            }
            super.fill(device, stream, address, bytes, value);
        }
    }

    /** Rounding a size up to 2 MiB overflows near the largest long, so such a request succeeds with a tiny block. */
    static final class HugeSizeRoundsToNothing extends SoundDriver {
        private final Set<Long> tiny = ConcurrentHashMap.newKeySet();

        HugeSizeRoundsToNothing(Backend real) {
            super(real);
        }

        @Override
        public long allocate(int device, long bytes) {
            if (bytes + (2 << 20) - 1 > 0) {
                return super.allocate(device, bytes);
            }
            long address = super.allocate(device, 256);
            tiny.add(address);
            return address;
        }

        @Override
        public void free(int device, long address, long bytes) {
            super.free(device, address, tiny.remove(address) ? 256 : bytes);
        }
    }

    /**
     * A block below 1 MiB that is freed after its allocating thread has ended goes to that thread's cache and is lost.
     */
    static final class DeadThreadCacheLeaks extends SoundDriver {
        private final Map<Long, Thread> owners = new ConcurrentHashMap<>();

        DeadThreadCacheLeaks(Backend real) {
            super(real);
        }

        @Override
        public long allocate(int device, long bytes) {
            long address = super.allocate(device, bytes);
            owners.put(address, Thread.currentThread());
            return address;
        }

        @Override
        public void free(int device, long address, long bytes) {
            Thread owner = owners.remove(address);
            if (bytes < 1 << 20 && owner != null && !owner.isAlive()) {
                super.synchronizeDevice(device);
            } else {
                super.free(device, address, bytes);
            }
        }
    }

    /** A download into the middle of memory pinned for another device lands at the start of that block. */
    static final class PinnedInteriorNotPortable extends SoundDriver {
        private final Map<Long, Integer> owners = new ConcurrentHashMap<>();

        PinnedInteriorNotPortable(Backend real) {
            super(real);
        }

        @Override
        public long allocatePinned(int device, long bytes) {
            long address = super.allocatePinned(device, bytes);
            owners.put(address, device);
            return address;
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            long start = startOf(pinnedBlocks, target.address());
            boolean foreign = start != 0 && owners.getOrDefault(start, device) != device;
            super.download(device, stream, source, foreign ? HostRegion.at(start, target.size()) : target);
        }
    }

    /** Pinned blocks below 64 bytes are cut from a slab in steps of 8 bytes, so some miss the 16-byte alignment. */
    static final class SmallPinnedBlocksPackedToEight extends SoundDriver {
        private final ByteBuffer slab = ByteBuffer.allocateDirect(65536 + 64).alignedSlice(64);
        private final long base = HostRegion.of(slab).address();
        private final AtomicLong used = new AtomicLong();

        SmallPinnedBlocksPackedToEight(Backend real) {
            super(real);
        }

        @Override
        public long allocatePinned(int device, long bytes) {
            long offset = bytes < 64 ? used.getAndAdd((bytes + 7) & -8) : slab.capacity();
            if (offset > slab.capacity() - 64) {
                return super.allocatePinned(device, bytes);
            }
            pinnedBlocks.put(base + offset, bytes);
            return base + offset;
        }

        @Override
        public void freePinned(int device, long address, long bytes) {
            if (address >= base && address < base + slab.capacity()) {
                pinnedBlocks.remove(address);
            } else {
                super.freePinned(device, address, bytes);
            }
        }
    }
}
