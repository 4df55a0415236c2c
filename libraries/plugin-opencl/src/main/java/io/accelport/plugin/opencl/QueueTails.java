package io.accelport.plugin.opencl;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceLostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * OpenCL can neither ask whether a queue is idle nor wait for a whole device, so each device has a table of its queues
 * with the event of the latest command on each, its <em>tail</em>. A tail's holder is also the lock for its event. A
 * borrowed queue is in no table.
 *
 * <p>Most programs wait for their launches or record an event after them, and that marker then serves as the tail. So
 * launches go without an event of their own, until a query first finds a queue that ends in such a launch.
 */
final class QueueTails {
    /** How long an idle queue gets to pass a marker, where there is no other event to ask. */
    private static final long PROBE_NANOS = 1_000_000;

    /** The tail of a queue whose latest command has no event, and may not have been flushed. */
    private static final long UNMARKED = -1;

    /** The same, while a command with an event is being queued, which need not be the latest when it is in. */
    private static final long BEING_MARKED = -3;

    private final CommandEvents events;
    private final List<Map<Long, AtomicLong>> tails;
    private final List<HandleMap<AtomicLong>> tailsByQueue;

    /** Also true on both sides of a handover, since the plugin's first release takes an unmarked queue for idle. */
    private volatile boolean launchesNeedEvents;

    QueueTails(DriverSession session, CommandEvents events, int devices) {
        this.events = events;
        AtomicBoolean inherited = new AtomicBoolean(true);
        tails = session.shared("tails", () -> {
            inherited.set(false);
            return Stream.<Map<Long, AtomicLong>>generate(ConcurrentHashMap::new)
                    .limit(devices)
                    .toList();
        });
        tailsByQueue = tails.stream().map(HandleMap::new).toList();
        launchesNeedEvents = inherited.get();
        session.beforeHandover(this::markForGood);
    }

    void add(int device, long queue) {
        tailsByQueue.get(device).put(queue, new AtomicLong());
    }

    void remove(int device, long queue) {
        AtomicLong tail = tailsByQueue.get(device).remove(queue);
        if (tail != null) {
            synchronized (tail) {
                events.release(tail.getAndSet(0));
            }
        }
    }

    List<Long> queues(int device) {
        return List.copyOf(tails.get(device).keySet());
    }

    boolean launchesNeedEvents() {
        return launchesNeedEvents;
    }

    /** Runs a function that queues a command and returns its event. */
    void append(int device, long queue, LongSupplier enqueue) {
        AtomicLong tail = tailsByQueue.get(device).get(queue);
        if (tail == null) {
            events.release(enqueue.getAsLong());
        } else {
            synchronized (tail) {
                replace(tail, enqueue);
            }
        }
    }

    /** The caller holds the tail's lock. */
    private void replace(AtomicLong tail, LongSupplier enqueue) {
        long previous = tail.getPlain();
        if (previous == UNMARKED) {
            tail.set(BEING_MARKED);
        }
        tail.setRelease(enqueue.getAsLong());
        events.release(previous);
    }

    /** Notes a launch that was queued without an event. If it is followed, the next one makes up for that. */
    void appendedWithoutEvent(int device, long queue, boolean isFollowed) {
        AtomicLong tail = tailsByQueue.get(device).get(queue);
        // While the tail is unmarked, its next event is yet to be queued, and so will come after that launch.
        if (tail != null && tail.get() != UNMARKED) {
            synchronized (tail) {
                if (launchesNeedEvents && !isFollowed) {
                    // They came to need them since this launch asked, and its tail may have been looked at already.
                    replace(tail, () -> events.marker(device, queue));
                } else {
                    events.release(tail.getAndSet(UNMARKED));
                }
            }
        }
    }

    /** Queues a marker and returns its event, for the caller to release. */
    long mark(int device, long queue) {
        AtomicLong tail = tailsByQueue.get(device).get(queue);
        return tail == null ? events.marker(device, queue) : mark(device, queue, tail);
    }

    /** A tail that has an event keeps it, since a new marker would make an idle queue look busy for a moment. */
    private long mark(int device, long queue, AtomicLong tail) {
        if (!isUnmarked(tail)) {
            return events.marker(device, queue);
        }
        synchronized (tail) {
            replace(tail, () -> events.marker(device, queue));
            events.errors().check(events.api().clRetainEvent(tail.get()), device, "clRetainEvent");
            return tail.get();
        }
    }

    /** Marks each of a device's queues, and passes the events on for release. */
    void markEach(int device, LongConsumer markers) {
        forEach(device, (queue, tail) -> markers.accept(mark(device, queue, tail)));
    }

    private void forEach(int device, BiConsumer<Long, AtomicLong> action) {
        tails.get(device).forEach((queue, tail) -> {
            // A queue is released only after it has left the table and this lock was free.
            synchronized (tail) {
                if (tail.equals(tails.get(device).get(queue))) {
                    action.accept(queue, tail);
                }
            }
        });
    }

    /** The caller holds the tail's lock. */
    private void markIfNeeded(int device, long queue, AtomicLong tail) {
        if (isUnmarked(tail)) {
            replace(tail, () -> events.marker(device, queue));
        }
    }

    private void markForGood() {
        launchesNeedEvents = true;
        for (int i = 0; i < tails.size(); i++) {
            int device = i;
            try {
                forEach(device, (queue, tail) -> markIfNeeded(device, queue, tail));
            } catch (DeviceLostException lost) {
                // Its own next call reports that, and the other devices go on.
            }
        }
    }

    private static boolean isUnmarked(AtomicLong tail) {
        long event = tail.get();
        return event == UNMARKED || event == BEING_MARKED;
    }

    boolean isIdle(int device, long queue) {
        AtomicLong tail = tails.get(device).get(queue);
        if (tail == null) {
            long marker = events.marker(device, queue);
            try {
                return probe(() -> events.isFinished(device, marker));
            } finally {
                events.release(marker);
            }
        } else if (!launchesNeedEvents && isUnmarked(tail)) {
            markForGood();
            return probe(() -> hasReached(device, queue, tail));
        }
        return hasReached(device, queue, tail);
    }

    private boolean hasReached(int device, long queue, AtomicLong tail) {
        synchronized (tail) {
            markIfNeeded(device, queue, tail);
            return events.isFinished(device, tail.get());
        }
    }

    private static boolean probe(BooleanSupplier passed) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < PROBE_NANOS && !passed.getAsBoolean()) {
            Thread.onSpinWait();
        }
        return passed.getAsBoolean();
    }
}
