package io.accelport.conformance.bugs;

import io.accelport.spi.Backend;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Bugs that a suite of fixed examples once passed. */
public final class KnownBugs {
    private KnownBugs() {}

    /** A copy's offset in its target allocation is cut to 32 bits. */
    public static final class CopyCutsOffset extends SoundDriver {
        public CopyCutsOffset(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            long start = startOf(allocations, target);
            super.copy(device, stream, source, start == 0 ? target : start + ((target - start) & 0xffff_ffffL), bytes);
        }
    }

    /** Above 1 MiB, a copy moves only whole words. */
    public static final class LargeCopyDropsTail extends SoundDriver {
        public LargeCopyDropsTail(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            super.copy(device, stream, source, target, bytes > 1 << 20 ? bytes & -4 : bytes);
        }
    }

    /** Each piece of 16 MiB is staged from the start of the source. */
    public static final class StagingForgetsToAdvance extends SoundDriver {
        private static final long PIECE = 16 << 20;

        public StagingForgetsToAdvance(Backend real) {
            super(real);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            for (long done = 0; done < source.size(); done += PIECE) {
                super.upload(device, stream, source.slice(0, Math.min(PIECE, source.size() - done)), target + done);
            }
        }
    }

    /** An upload from pinned memory reads from the start of the block. */
    public static final class PinnedUploadIgnoresOffset extends SoundDriver {
        public PinnedUploadIgnoresOffset(Backend real) {
            super(real);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            long start = startOf(pinnedBlocks, source.address());
            super.upload(device, stream, start == 0 ? source : HostRegion.at(start, source.size()), target);
        }
    }

    /** A stream's end is kept for each thread, so a wait covers only the calling thread's work. */
    public static final class EndInThreadLocal extends Tracking {
        @SuppressWarnings("ThreadLocalUsage") // That is the bug.
        private final ThreadLocal<Map<Long, Long>> ends = ThreadLocal.withInitial(HashMap::new);

        public EndInThreadLocal(Backend real) {
            super(real);
        }

        @Override
        void queued(int device, long stream) {
            ends.get()
                    .compute(
                            stream,
                            (key, end) -> record(device, end == null ? createEvent(device, false) : end, stream));
        }

        @Override
        public void waitFor(int device, long stream, long event) {
            super.waitFor(device, stream, event);
            queued(device, stream);
        }

        @Override
        public void synchronizeStream(int device, long stream) {
            Long end = ends.get().remove(stream);
            if (end != null) {
                synchronizeEvent(device, end);
                destroyEvent(device, end);
            }
        }
    }

    /** A stream on which nothing but a wait was queued counts as idle. */
    public static final class WaitIsNotWork extends Tracking {
        private final Set<Long> used = ConcurrentHashMap.newKeySet();

        public WaitIsNotWork(Backend real) {
            super(real);
        }

        @Override
        void queued(int device, long stream) {
            used.add(stream);
        }

        @Override
        public boolean isIdle(int device, long stream) {
            return !used.contains(stream) || super.isIdle(device, stream);
        }

        @Override
        public void synchronizeStream(int device, long stream) {
            if (used.contains(stream)) {
                super.synchronizeStream(device, stream);
            }
        }
    }

    /** Each refused allocation loses a mebibyte of the device. */
    public static final class RefusalLosesMemory extends SoundDriver {
        public RefusalLosesMemory(Backend real) {
            super(real);
        }

        @Override
        public long allocate(int device, long bytes) {
            try {
                return super.allocate(device, bytes);
            } catch (OutOfDeviceMemoryException e) {
                super.allocate(device, 1 << 20);
                throw e;
            }
        }
    }

    /** Each upload loses a small staging buffer. */
    public static final class StagingIsNeverFreed extends SoundDriver {
        public StagingIsNeverFreed(Backend real) {
            super(real);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            HostMemory.allocate(4096, 64);
            super.upload(device, stream, source, target);
        }
    }

    /** Events are never destroyed. */
    public static final class EventsAreKept extends SoundDriver {
        public EventsAreKept(Backend real) {
            super(real);
        }

        @Override
        public void destroyEvent(int device, long event) {}
    }

    /** Pinned memory is never freed. */
    public static final class PinnedMemoryIsKept extends SoundDriver {
        public PinnedMemoryIsKept(Backend real) {
            super(real);
        }

        @Override
        public void freePinned(int device, long address, long bytes) {
            pinnedBlocks.remove(address);
        }
    }

    /** Hears of each copy and fill. */
    abstract static class Tracking extends SoundDriver {
        Tracking(Backend real) {
            super(real);
        }

        abstract void queued(int device, long stream);

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            super.upload(device, stream, source, target);
            queued(device, stream);
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            super.download(device, stream, source, target);
            queued(device, stream);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            super.copy(device, stream, source, target, bytes);
            queued(device, stream);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            super.fill(device, stream, address, bytes, value);
            queued(device, stream);
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, bytes);
            queued(device, stream);
        }
    }
}
