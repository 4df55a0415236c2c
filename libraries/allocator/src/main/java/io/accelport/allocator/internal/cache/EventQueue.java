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

    long oldestEvent() {
        return events[head];
    }

    long newestEvent() {
        return events[slot(size - 1)];
    }

    /** Returns how many events have ever been removed. */
    long removed() {
        return removed;
    }

    Block removeOldest() {
        removed++;
        Block block = Objects.requireNonNull(blocks[head]);
        blocks[head] = null;
        head = slot(1);
        size--;
        return block;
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
