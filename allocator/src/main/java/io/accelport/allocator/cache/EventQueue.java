package io.accelport.allocator.cache;

import java.util.ArrayDeque;

/** The events recorded on one stream, oldest first, each with the block that waits for it. It boxes nothing. */
final class EventQueue {
    private final ArrayDeque<Block> blocks = new ArrayDeque<>();
    private long[] events = new long[8];
    private int head;

    int size() {
        return blocks.size();
    }

    void add(long event, Block block) {
        if (size() == events.length) {
            long[] larger = new long[2 * events.length];
            for (int i = 0; i < events.length; i++) {
                larger[i] = eventAt(i);
            }
            events = larger;
            head = 0;
        }
        events[(head + size()) & (events.length - 1)] = event;
        blocks.addLast(block);
    }

    long eventAt(int index) {
        return events[(head + index) & (events.length - 1)];
    }

    Block removeOldest() {
        head = (head + 1) & (events.length - 1);
        return blocks.removeFirst();
    }
}
