package io.accelport.runtime.internal.driver;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.SpillHandler;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.cache.TrackerQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What users have asked of one device's allocator. A swap without a handover brings a new allocator, which is told all of
 * it again, and the old one goes on hearing of changes until its backend closes.
 */
public final class MemoryChoices {
    private enum Single {
        FRACTION,
        BUDGET,
        CACHING,
        HISTORY,
        SPILL_HANDLER
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final List<CachingAllocator> allocators = new ArrayList<>();
    private final Map<Object, Consumer<CachingAllocator>> choices = new LinkedHashMap<>();
    private final List<TrackerQueue> trackers = new CopyOnWriteArrayList<>();
    private final AtomicLong droppedEarlier = new AtomicLong();

    void attach(CachingAllocator allocator) {
        locked(() -> {
            choices.values().forEach(choice -> choice.accept(allocator));
            allocators.add(allocator);
        });
    }

    void detach(CachingAllocator allocator) {
        locked(() -> allocators.remove(allocator));
    }

    public void setFraction(double fraction) {
        CachingAllocator.checkFraction(fraction);
        choose(Single.FRACTION, allocator -> allocator.setMemoryFraction(fraction));
    }

    public void setBudget(long bytes) {
        CachingAllocator.checkBudget(bytes);
        choose(Single.BUDGET, allocator -> allocator.setBudget(bytes));
    }

    public void setCaching(boolean caching) {
        choose(Single.CACHING, allocator -> allocator.setCaching(caching));
    }

    /** Null stops the recording. */
    public void setHistory(@Nullable HistoryOptions options) {
        if (options == null) {
            choose(Single.HISTORY, allocator -> allocator.journal().stop());
        } else {
            HistoryOptions complete = options.stackSource().isPresent()
                    ? options
                    : options.withStackSource(HandleDescription::callerSite);
            choose(Single.HISTORY, allocator -> allocator.journal().start(complete));
        }
    }

    /** Returns what undoes it, unless another handler has come since. */
    public Runnable setSpillHandler(SpillHandler handler) {
        return undoable(
                Single.SPILL_HANDLER,
                allocator -> allocator.setSpillHandler(handler),
                allocator -> allocator.setSpillHandler(null));
    }

    /** Returns what undoes it. */
    public Runnable addObserver(Consumer<? super OutOfMemoryEvent> observer) {
        return undoable(
                new Object(),
                allocator -> allocator.addOutOfMemoryObserver(observer),
                allocator -> allocator.removeOutOfMemoryObserver(observer));
    }

    /** Returns what undoes it. */
    public Runnable addTracker(Consumer<? super HistoryEntry> tracker, Executor executor) {
        TrackerQueue queue = new TrackerQueue(tracker, executor);
        trackers.add(queue);
        Runnable undo = undoable(
                queue,
                allocator -> allocator.journal().addTracker(queue),
                allocator -> allocator.journal().removeTracker(queue));
        return () -> {
            undo.run();
            queue.close();
            if (trackers.remove(queue)) {
                droppedEarlier.addAndGet(queue.dropped());
            }
        };
    }

    public long undeliveredEntries() {
        return trackers.stream().mapToLong(TrackerQueue::undelivered).sum();
    }

    public long droppedEntries() {
        return droppedEarlier.get()
                + trackers.stream().mapToLong(TrackerQueue::dropped).sum();
    }

    private Runnable undoable(Object key, Consumer<CachingAllocator> choice, Consumer<CachingAllocator> undo) {
        choose(key, choice);
        return () -> locked(() -> {
            if (choices.remove(key, choice)) {
                allocators.forEach(undo);
            }
        });
    }

    private void choose(Object key, Consumer<CachingAllocator> choice) {
        locked(() -> {
            allocators.forEach(choice);
            choices.put(key, choice);
        });
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
