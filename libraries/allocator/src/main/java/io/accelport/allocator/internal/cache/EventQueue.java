package io.accelport.allocator.internal.cache;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The events recorded on one stream, oldest first, each with the block that waits for it. A ring that boxes nothing. */
final class EventQueue {
    private long[] events = new long[8];
    private @Nullable Block[] blocks = new Block[8];
    private int head;
    private int size;
    private long removed;

    int size() {
        return size;
    }

    void add(long event, Block block) {
        if (size == events.length) {
            grow();
        }
        int tail = slot(size++);
        events[tail] = event;
        blocks[tail] = block;
    }

    /** The oldest has index 0. */
    long event(int index) {
        return events[slot(index)];
    }

    Block oldestBlock() {
        return Objects.requireNonNull(blocks[head]);
    }

    /** Returns how many events have ever been removed. */
    long removed() {
        return removed;
    }

    long removeOldest() {
        long event = events[head];
        blocks[head] = null;
        head = slot(1);
        size--;
        removed++;
        return event;
    }

    private int slot(int index) {
        return (head + index) & (events.length - 1);
    }

    private void grow() {
        long[] moreEvents = new long[2 * size];
        @Nullable Block[] moreBlocks = new Block[2 * size];
        for (int i = 0; i < size; i++) {
            moreEvents[i] = events[slot(i)];
            moreBlocks[i] = blocks[slot(i)];
        }
        events = moreEvents;
        blocks = moreBlocks;
        head = 0;
    }
}
