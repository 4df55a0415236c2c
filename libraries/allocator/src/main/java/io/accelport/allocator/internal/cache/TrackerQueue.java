package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The entries on their way to one tracker, which runs on another thread. A caller of the allocator waits for its entries
 * to arrive, but briefly, and only while all such waits take a small part of the time. Entries past a bound are dropped.
 */
public final class TrackerQueue {
    public static final int MOST_UNDELIVERED = 1 << 16;

    private static final long LONGEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long MOST_CREDIT_NANOS = TimeUnit.MILLISECONDS.toNanos(150);

    /** Callers earn one part in so many of the time that passes, to spend on waiting. */
    private static final int TIME_PER_CREDIT = 200;

    /** A tracker that takes less for each entry is worth waiting for, rather than lose entries in a burst. */
    private static final long QUICK_NANOS = 20_000;

    private final List<Consumer<? super HistoryEntry>> tracker;
    private final Executor executor;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition progress = lock.newCondition();
    private List<HistoryEntry> queue = new ArrayList<>();
    private long accepted;
    private long delivered;
    private long dropped;
    private long droppedWhenLogged;
    private boolean scheduled;
    private boolean quick;
    private long credit = MOST_CREDIT_NANOS;
    private long creditTime = System.nanoTime();
    private volatile @Nullable Thread deliverer;
    private volatile boolean closed;

    public TrackerQueue(Consumer<? super HistoryEntry> tracker, Executor executor) {
        this.tracker = List.of(tracker);
        this.executor = executor;
    }

    /** Takes an entry under the allocator's locks. */
    void add(HistoryEntry entry) {
        lock.lock();
        try {
            if (accepted - delivered < MOST_UNDELIVERED) {
                queue.add(entry);
                accepted++;
            } else {
                dropped++;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Starts the delivery of the entries so far, and waits for it within bounds. The caller holds no allocator's lock. */
    void deliver() {
        boolean start;
        lock.lock();
        try {
            if (delivered == accepted) {
                return;
            }
            start = !scheduled;
            scheduled = true;
        } finally {
            lock.unlock();
        }
        if (start) {
            executor.execute(this::drain);
        }
        awaitDelivery(false);
    }

    /** Gives the entries so far a moment to arrive, and drops the rest. */
    public void close() {
        awaitDelivery(true);
        closed = true;
    }

    private void awaitDelivery(boolean always) {
        if (deliverer == Thread.currentThread()) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        lock.lock();
        try {
            long start = System.nanoTime();
            long earned = (start - creditTime) / TIME_PER_CREDIT;
            creditTime += earned * TIME_PER_CREDIT;
            credit = Math.min(MOST_CREDIT_NANOS, credit + earned);
            long goal = accepted;
            if (always || credit > LONGEST_WAIT_NANOS || (quick && goal - delivered > MOST_UNDELIVERED / 2)) {
                long left = LONGEST_WAIT_NANOS;
                while (delivered < goal && left > 0) {
                    left = progress.awaitNanos(left);
                }
                quick &= delivered >= goal;
                credit = Math.max(0, credit - (System.nanoTime() - start));
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void drain() {
        deliverer = Thread.currentThread();
        for (List<HistoryEntry> batch = nextBatch(0, 0); !batch.isEmpty(); ) {
            long start = System.nanoTime();
            for (int i = 0; i < batch.size() && !closed; i++) {
                try {
                    Callbacks.tell("A memory tracker", tracker, batch.get(i));
                } catch (Error e) {
                    Callbacks.report("A memory tracker", e);
                }
            }
            batch = nextBatch(batch.size(), System.nanoTime() - start);
        }
    }

    private List<HistoryEntry> nextBatch(int finished, long nanos) {
        List<HistoryEntry> batch;
        long toLog;
        lock.lock();
        try {
            delivered += finished;
            quick = finished == 0 ? quick : nanos < finished * QUICK_NANOS;
            progress.signalAll();
            batch = queue;
            queue = new ArrayList<>();
            if (batch.isEmpty()) {
                scheduled = false;
                deliverer = null;
            }
            // Each time that the count has doubled.
            toLog = dropped > 2 * droppedWhenLogged ? dropped : 0;
            droppedWhenLogged = Math.max(droppedWhenLogged, toLog);
        } finally {
            lock.unlock();
        }
        if (toLog > 0) {
            LoggerFactory.getLogger(CachingAllocator.class)
                    .warn("A memory tracker fell {} entries behind, and has missed {}.", MOST_UNDELIVERED, toLog);
        }
        return batch;
    }

    public long undelivered() {
        lock.lock();
        try {
            return accepted - delivered;
        } finally {
            lock.unlock();
        }
    }

    public long dropped() {
        lock.lock();
        try {
            return dropped;
        } finally {
            lock.unlock();
        }
    }
}
