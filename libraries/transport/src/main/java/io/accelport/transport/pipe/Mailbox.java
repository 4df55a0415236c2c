package io.accelport.transport.pipe;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Matches what arrives with those who asked for it, both in order. It belongs to one event loop. */
final class Mailbox<T> {
    private final Deque<Promise<T>> takers = new ArrayDeque<>();
    private final Deque<T> unclaimed = new ArrayDeque<>();
    private @Nullable RuntimeException end;

    void take(Promise<T> taker) {
        if (!unclaimed.isEmpty()) {
            T item = unclaimed.removeFirst();
            if (!taker.succeed(item)) {
                unclaimed.addFirst(item);
            }
        } else if (end != null) {
            taker.fail(end);
        } else {
            forgetThoseWhoLeft();
            takers.add(taker);
        }
    }

    void put(T item) {
        for (Promise<T> taker = takers.poll(); taker != null; taker = takers.poll()) {
            if (taker.succeed(item)) {
                return;
            }
        }
        unclaimed.add(item);
    }

    private void forgetThoseWhoLeft() {
        while (!takers.isEmpty() && takers.getFirst().isDone()) {
            takers.removeFirst();
        }
    }

    int unclaimed() {
        return unclaimed.size();
    }

    /** Nothing more will come. What has come can still be taken. */
    void end(RuntimeException cause) {
        end = cause;
        for (Promise<T> taker = takers.poll(); taker != null; taker = takers.poll()) {
            taker.fail(cause);
        }
    }

    List<T> removeUnclaimed() {
        List<T> all = List.copyOf(unclaimed);
        unclaimed.clear();
        return all;
    }
}
