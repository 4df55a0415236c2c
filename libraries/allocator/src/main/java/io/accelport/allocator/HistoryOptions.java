package io.accelport.allocator;

import io.accelport.spi.BadArgumentException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an allocator's history keeps. Immutable: each {@code with} method returns a changed copy. */
public final class HistoryOptions {
    /** The latest 100,000 entries, with a stack for each allocation. */
    public static final HistoryOptions DEFAULTS = new HistoryOptions(100_000, Stacks.ALLOCATIONS, null);

    private final int maxEntries;
    private final Stacks stacks;
    private final @Nullable Supplier<List<StackTraceElement>> stackSource;

    /** Where stacks are kept. Taking one costs microseconds, far more than a cached allocation. */
    public enum Stacks {
        /** Nowhere. */
        NONE,
        /** With live blocks and segments, but not in the history. */
        LIVE_BLOCKS,
        /** Also in the history, where a free shows the stack of its allocation. */
        ALLOCATIONS,
        /** Also for each free. */
        ALL
    }

    private HistoryOptions(int maxEntries, Stacks stacks, @Nullable Supplier<List<StackTraceElement>> stackSource) {
        this.maxEntries = maxEntries;
        this.stacks = stacks;
        this.stackSource = stackSource;
    }

    /** Keeps only the latest so many entries, and as many annotations. */
    public HistoryOptions withMaxEntries(int count) {
        if (count < 1) {
            throw new BadArgumentException("A history keeps at least 1 entry, not " + count + ".");
        }
        return new HistoryOptions(count, stacks, stackSource);
    }

    /** Chooses where stacks are kept. */
    public HistoryOptions withStacks(Stacks where) {
        return new HistoryOptions(maxEntries, Objects.requireNonNull(where, "where"), stackSource);
    }

    /** Takes stacks from the caller, such as those of an interpreted language. It is called with no lock held. */
    public HistoryOptions withStackSource(Supplier<List<StackTraceElement>> source) {
        return new HistoryOptions(maxEntries, stacks, Objects.requireNonNull(source, "source"));
    }

    /** Returns how many entries are kept. */
    public int maxEntries() {
        return maxEntries;
    }

    /** Returns where stacks are kept. */
    public Stacks stacks() {
        return stacks;
    }

    /** Returns the source of stacks, if it is not the calling thread's own. */
    public Optional<Supplier<List<StackTraceElement>>> stackSource() {
        return Optional.ofNullable(stackSource);
    }
}
