package io.accelport.allocator;

import java.util.List;
import java.util.Locale;

/** One thing that an allocator did: a trace entry, in PyTorch's terms. */
public interface HistoryEntry {
    /** Returns what happened. */
    Action action();

    /** Returns the block's or segment's address; for {@link Action#OOM}, the bytes that the driver had free. */
    long address();

    /** Returns the size in bytes; of a block, the unrounded request. */
    long size();

    /** Returns the handle of the stream that owns the memory. */
    long stream();

    /** Returns the pool that owns the memory. */
    PoolId pool();

    /** Returns when it happened, in microseconds since 1970. */
    long timeMicros();

    /** Returns the stack, innermost first; empty if it was not recorded. */
    List<StackTraceElement> frames();

    /** Returns the acting thread's innermost compile context; empty if it had none. */
    String compileContext();

    /** The kinds of entry. */
    enum Action {
        /** A block was handed out. */
        ALLOC,
        /** Its user gave a block back. */
        FREE_REQUESTED,
        /** A block became reusable. */
        FREE_COMPLETED,
        /** A segment came from the driver. */
        SEGMENT_ALLOC,
        /** A segment went back to the driver. */
        SEGMENT_FREE,
        /** New pages were mapped. */
        SEGMENT_MAP,
        /** Pages went back to the driver. */
        SEGMENT_UNMAP,
        /** A snapshot was taken. */
        SNAPSHOT,
        /** A request failed for lack of memory. */
        OOM;

        /** Returns the spelling in a PyTorch snapshot, such as {@code free_completed}. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
