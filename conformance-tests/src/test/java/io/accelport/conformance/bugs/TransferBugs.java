package io.accelport.conformance.bugs;

import io.accelport.spi.Backend;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Drivers that move the wrong bytes, or move them at the wrong time. */
final class TransferBugs {
    private TransferBugs() {}

    /** A device copy above 1 MiB runs as rows of 16 KiB, and a last row shorter than 16 bytes is dropped. */
    static final class RowSplitDropsShortLastRow extends SoundDriver {
        RowSplitDropsShortLastRow(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            long rest = bytes % 16384;
            super.copy(device, stream, source, target, bytes > 1 << 20 && rest < 16 ? bytes - rest : bytes);
        }
    }

    /**
     * Uploads of up to 64 KiB go inline with a 16-bit length, so one of exactly 64 KiB to an unaligned address moves
     * only its head.
     */
    static final class InlineUploadLengthWraps extends SoundDriver {
        InlineUploadLengthWraps(Backend real) {
            super(real);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            long head = -target & 3;
            boolean wraps = head != 0 && source.size() == 65536;
            super.upload(device, stream, wraps ? source.slice(0, head) : source, target);
        }
    }

    /**
     * A copy of 4 KiB or more between 4-byte aligned addresses that are both off a 16-byte boundary uses the target's
     * skew for the source too.
     */
    static final class VectorCopyAssumesSameSkew extends SoundDriver {
        VectorCopyAssumesSameSkew(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            long from = source & 15;
            long to = target & 15;
            boolean vector = bytes >= 4096 && ((from | to) & 3) == 0 && to != 0 && from > to;
            super.copy(device, stream, vector ? source - from + to : source, target, bytes);
        }
    }

    /**
     * A fill of 256 KiB or more builds its 64-bit pattern from a signed byte, so its last, partial word gets 0xFF for
     * values from 0x80 on.
     */
    static final class WideFillSignExtends extends SoundDriver {
        WideFillSignExtends(Backend real) {
            super(real);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            super.fill(device, stream, address, bytes, value);
            long tail = bytes & 7;
            if (bytes >= 256 << 10 && value < 0 && tail > 1) {
                super.fill(device, stream, address + bytes - tail + 1, tail - 1, (byte) -1);
            }
        }
    }

    /**
     * A zero fill of 64 KiB or more from the start of an allocation clears whole 256-byte tiles, past the end of its
     * range.
     */
    static final class FastClearRoundsUpToTile extends SoundDriver {
        FastClearRoundsUpToTile(Backend real) {
            super(real);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            Long size = allocations.get(address);
            boolean fast = value == 0 && bytes >= 65536 && size != null;
            super.fill(device, stream, address, fast ? Math.min(size, (bytes + 255) & -256) : bytes, value);
        }
    }

    /** A pageable download passes through a ring of three 2 MiB slots, and its fourth piece repeats the first. */
    static final class StagedDownloadRingWraps extends SoundDriver {
        private static final long SLOT = 2 << 20;

        StagedDownloadRingWraps(Backend real) {
            super(real);
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            super.download(device, stream, source, target);
            if (target.size() > 3 * SLOT && startOf(pinnedBlocks, target.address()) == 0) {
                super.download(
                        device, stream, source, target.slice(3 * SLOT, Math.min(SLOT, target.size() - 3 * SLOT)));
            }
        }
    }

    /**
     * An upload of at most 64 pinned bytes reads them when it is queued, before an earlier download on its stream has
     * written them.
     */
    static final class TinyPinnedUploadReadEarly extends SoundDriver {
        private final Queue<ByteBuffer> packets = new ConcurrentLinkedQueue<>();

        TinyPinnedUploadReadEarly(Backend real) {
            super(real);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            HostRegion from = source;
            if (source.size() <= 64 && startOf(pinnedBlocks, source.address()) != 0) {
                ByteBuffer packet = ByteBuffer.allocateDirect((int) source.size());
                packets.add(packet);
                from = HostRegion.of(packet);
                source.copyTo(from);
            }
            super.upload(device, stream, from, target);
        }
    }

    /**
     * A fill that repeats the device's last one is skipped unless something wrote meanwhile, but device copies do not
     * count as writes.
     */
    static final class RepeatedFillMissesCopyWrite extends SoundDriver {
        private final Map<Integer, List<Long>> last = new ConcurrentHashMap<>();

        RepeatedFillMissesCopyWrite(Backend real) {
            super(real);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            List<Long> fill = List.of(stream, address, bytes, (long) value);
            if (startOf(allocations, address) == 0 || !fill.equals(last.put(device, fill))) {
                super.fill(device, stream, address, bytes, value);
            }
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            last.remove(device);
            super.upload(device, stream, source, target);
        }

        @Override
        public void free(int device, long address, long bytes) {
            last.remove(device);
            super.free(device, address, bytes);
        }
    }

    /** A download of at most 256 bytes keeps only 24 bits of its offset in the allocation. */
    static final class DownloadOffsetHas24Bits extends SoundDriver {
        DownloadOffsetHas24Bits(Backend real) {
            super(real);
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            long start = startOf(allocations, source);
            boolean small = start != 0 && target.size() <= 256;
            super.download(device, stream, small ? start + ((source - start) & 0xFFFFFF) : source, target);
        }
    }

    /**
     * The overlap check is off by one for a copy downwards, which is refused if its target ends where its source
     * starts.
     */
    static final class TouchingRangesCountAsOverlap extends SoundDriver {
        TouchingRangesCountAsOverlap(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            if (target + bytes == source && startOf(allocations, source) == startOf(allocations, target)) {
                throw new DriverException("The ranges of the copy overlap.");
            }
            super.copy(device, stream, source, target, bytes);
        }
    }

    /**
     * Passes a copy whose two ends are aligned differently through a bounce buffer. All streams share that buffer, and
     * the lock covers only the queueing, so such copies on two streams mix their bytes.
     */
    static final class SkewedCopiesShareBounceBuffer extends SoundDriver {
        private final HostRegion bounce = HostRegion.of(ByteBuffer.allocateDirect(1 << 20));

        SkewedCopiesShareBounceBuffer(Backend real) {
            super(real);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            if ((source - target) % Integer.BYTES == 0) {
                super.copy(device, stream, source, target, bytes);
                return;
            }
            synchronized (this) {
                for (long done = 0; done < bytes; done += bounce.size()) {
                    HostRegion part = bounce.slice(0, Math.min(bounce.size(), bytes - done));
                    super.download(device, stream, source + done, part);
                    super.upload(device, stream, part, target + done);
                }
            }
        }
    }

    /**
     * Skips a fill that repeats the device's last one if nothing was written since. A peer copy counts as a write to
     * the device that queued it, so a range that the other device pushed into is not filled again.
     */
    static final class RepeatedFillMissesPushedWrite extends SoundDriver {
        private record Fill(long stream, long address, long bytes, byte value) {}

        private final Map<Integer, Fill> lastFills = new HashMap<>();

        RepeatedFillMissesPushedWrite(Backend real) {
            super(real);
        }

        @Override
        public synchronized void fill(int device, long stream, long address, long bytes, byte value) {
            Fill fill = new Fill(stream, address, bytes, value);
            if (!fill.equals(lastFills.get(device))) {
                super.fill(device, stream, address, bytes, value);
                lastFills.put(device, fill);
            }
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            super.upload(device, stream, source, target);
            changed(device);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            super.copy(device, stream, source, target, bytes);
            changed(device);
        }

        @Override
        public void copyPeer(
                int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
            super.copyPeer(device, stream, sourceDevice, source, targetDevice, target, bytes);
            changed(device);
        }

        @Override
        public void free(int device, long address, long bytes) {
            changed(device);
            super.free(device, address, bytes);
        }

        @Override
        public void unmap(int device, long address, long bytes) {
            changed(device);
            super.unmap(device, address, bytes);
        }

        private synchronized void changed(int device) {
            lastFills.remove(device);
        }
    }
}
