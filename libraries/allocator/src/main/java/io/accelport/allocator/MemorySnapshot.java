package io.accelport.allocator;

import io.accelport.spi.DeviceId;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The layout of one device's memory at one instant, and the history that led to it, in PyTorch's terms. */
public interface MemorySnapshot {
    /** Returns the device. */
    DeviceId device();

    /** Returns the segments, in address order. */
    List<Segment> segments();

    /** Returns the history, oldest first; empty unless it was recorded. */
    List<HistoryEntry> history();

    /** Returns the annotations made while the history was recorded, oldest first. */
    List<Annotation> annotations();

    /** One driver allocation, one run of mapped pages, or one stitched block. */
    interface Segment {
        /** Returns where it starts. */
        long address();

        /** Returns its size, which is the sum of its blocks' sizes. */
        long totalSize();

        /** Returns the handle of the stream that it serves. */
        long stream();

        /** Tells whether it serves requests of up to 1 MiB. */
        boolean isSmall();

        /** Tells whether it is a run of mapped pages. */
        boolean isExpandable();

        /** Returns the pool that owns it. */
        PoolId pool();

        /** Returns its blocks, in address order. */
        List<Block> blocks();

        /** Returns the stack of the request that created it, innermost first; empty if it was not recorded. */
        List<StackTraceElement> frames();

        /** Returns the size of its blocks that are handed out. */
        default long allocatedSize() {
            return blocks().stream()
                    .filter(block -> block.state() == BlockState.ACTIVE_ALLOCATED)
                    .mapToLong(Block::size)
                    .sum();
        }

        /** Returns the size of its blocks that cannot be reused. */
        default long activeSize() {
            return blocks().stream()
                    .filter(block -> block.state() != BlockState.INACTIVE)
                    .mapToLong(Block::size)
                    .sum();
        }

        /** Returns the unrounded size of its blocks that cannot be reused. */
        default long requestedSize() {
            return blocks().stream().mapToLong(Block::requestedSize).sum();
        }
    }

    /** A part of a segment. */
    interface Block {
        /** Returns where it starts. */
        long address();

        /** Returns its size. */
        long size();

        /** Returns the size that was asked for; 0 if it is inactive. */
        long requestedSize();

        /** Returns whether it is in use. */
        BlockState state();

        /** Returns the stack of its allocation, innermost first; empty if it was not recorded. */
        List<StackTraceElement> frames();
    }

    /** A user's note on the timeline. */
    interface Annotation {
        /** Returns when it was made, in microseconds since 1970. */
        long timeMicros();

        /** Returns its content. */
        Map<String, String> metadata();
    }

    /** The states of a block. */
    enum BlockState {
        /** Handed out. */
        ACTIVE_ALLOCATED,
        /** Freed, but another stream or process may still use it. */
        ACTIVE_PENDING_FREE,
        /** Ready for reuse. */
        INACTIVE;

        /** Returns the spelling in a PyTorch snapshot, such as {@code active_allocated}. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
