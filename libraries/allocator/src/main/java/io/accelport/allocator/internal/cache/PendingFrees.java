package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Freed blocks that other streams may still use. Each waits for one event on each of those streams. A block whose events
 * cannot be recorded now is <em>deferred</em>, which is safe because a later event covers the same work.
 */
final class PendingFrees {
    private static final AtomicIntegerFieldUpdater<PendingFrees> WAITING =
            AtomicIntegerFieldUpdater.newUpdater(PendingFrees.class, "waiting");
    private static final int PEEKED_TOGETHER = 4;

    private final DeviceState device;
    private final MemoryDriver driver;
    private final SpinLock lock = new SpinLock();
    private final BusyStreams busyStreams;
    private final SpareEvents spareEvents;
    private final ArrayDeque<Block> deferred = new ArrayDeque<>();
    /** Finished events that a thread may be waiting for outside the lock. */
    private final Map<StreamCache, List<Long>> unrecycled = new HashMap<>();

    /** Where the next poll starts, if there are too many busy streams to ask all. */
    private int cursor;

    /** The number of busy streams, and 1 more if any block is deferred. Reading an old value only puts a poll off. */
    private volatile int waiting;

    private boolean anyDeferred;

    PendingFrees(DeviceState device) {
        this.device = device;
        this.driver = device.driver;
        this.busyStreams = new BusyStreams(driver);
        this.spareEvents = new SpareEvents(driver);
    }

    boolean isEmpty() {
        return waiting == 0;
    }

    /** Returns about how many streams have events that blocks wait for. */
    int busyCount() {
        return waiting;
    }

    /** Takes over a pending block. If the driver fails, the block is deferred and the failure thrown. */
    void add(Block block, boolean defer) {
        lock.lock();
        try {
            if (device.closed) {
                return;
            } else if (!defer && deferred.isEmpty()) {
                recordOrDefer(block);
                return;
            }
            deferred.addLast(block);
            if (!defer) {
                recordDeferred();
            }
        } finally {
            unlock();
        }
    }

    /** See {@link CachingAllocator#isPeeking}. */
    boolean isPeeking() {
        return lock.isMarked();
    }

    /** As {@link #poll(int)}, but leaves that to a thread that is already at it. Most calls find nothing. */
    void tryPoll(int mostBusy) {
        if (!lock.tryLockMarked()) {
            return;
        }
        int count = busyStreams.size();
        int first = MemoryDriver.UNKNOWN;
        try {
            if (count <= PEEKED_TOGETHER && !anyDeferred) {
                first = driver.peek(busyStreams.oldestHandles(), count);
            }
        } catch (RuntimeException | Error e) {
            lock.unlock();
            throw e;
        }
        if (first == count) {
            lock.unlock();
        } else {
            lock.unmark();
            advanceAndUnlock(first, mostBusy);
        }
    }

    /** Completes what has finished, and stops after so many busy streams. */
    void poll(int mostBusy) {
        lock.lock();
        advanceAndUnlock(MemoryDriver.UNKNOWN, mostBusy);
    }

    private void advanceAndUnlock(int firstFinished, int mostBusy) {
        try {
            if (firstFinished == MemoryDriver.UNKNOWN) {
                recordDeferred();
                int count = busyStreams.size();
                cursor = advanceFrom(count <= mostBusy ? 0 : cursor, count, mostBusy);
            } else {
                int after = busyStreams.size() - firstFinished - 1;
                boolean left = finishReached(busyStreams.get(firstFinished));
                advanceFrom(left ? firstFinished : firstFinished + 1, after, after);
            }
        } finally {
            unlock();
        }
    }

    /** Goes round the busy streams from an index on, and returns where it stopped. */
    private int advanceFrom(int index, int mostStreams, int mostBusy) {
        int next = index;
        for (int left = mostStreams, busy = 0; left > 0 && busy < mostBusy; left--) {
            next = next < busyStreams.size() ? next : 0;
            if (!advance(busyStreams.get(next))) {
                busy++;
                next++;
            }
        }
        return next;
    }

    /** Completes what one stream has finished. */
    void poll(StreamCache stream) {
        lock.lock();
        try {
            advance(stream);
        } finally {
            unlock();
        }
    }

    /** Tells whether the stream has no event left. */
    private boolean advance(StreamCache stream) {
        return stream.events.size() == 0 || (driver.isFinished(stream.events.event(0)) && finishReached(stream));
    }

    /** As {@link #advance}, once the oldest event is known to have finished. A stream reaches its events in order. */
    private boolean finishReached(StreamCache stream) {
        EventQueue events = stream.events;
        int finished = 1;
        // Often the stream has been waited for, so the newest is asked first.
        for (int unknown = events.size(), asked = unknown - 1; finished < unknown; asked = (finished + unknown) >>> 1) {
            if (driver.isFinished(events.event(asked))) {
                finished = asked + 1;
            } else {
                unknown = asked;
            }
        }
        finish(stream, finished);
        spareEvents.trim();
        return events.size() == 0;
    }

    /** Waits for every event recorded so far. The caller holds no lock, and other threads' polls go on meanwhile. */
    void drain() {
        device.ledger.driver.count(DriverCounts.Count.SYNCHRONIZATIONS);
        lock.lock();
        try {
            recordDeferred();
            for (StreamCache stream : busyStreams.toList()) {
                if (stream.events.size() > 0) {
                    long end = stream.events.removed() + stream.events.size();
                    awaitUnlocked(stream, stream.events.event(stream.events.size() - 1));
                    finish(stream, (int) Math.max(0, end - stream.events.removed()));
                }
            }
            Failures failures = new Failures();
            spareEvents.recycleAll(failures);
            failures.throwIfAny();
        } finally {
            unlock();
        }
    }

    /** Completes the waits for a stream that is known to be idle, and records no more events on it. */
    void detach(StreamCache stream, Failures failures) {
        lock.lock();
        try {
            stream.detached = true;
            if (stream.events.size() > 0) {
                finish(stream, stream.events.size());
                failures.attempt(spareEvents::trim);
            }
        } finally {
            unlock();
        }
    }

    /** Stops waiting for anything, because all memory is about to go back to the driver, which waits by itself. */
    void abandon(Failures failures) {
        lock.lock();
        try {
            deferred.clear();
            busyStreams.toList().forEach(stream -> finish(stream, stream.events.size()));
            spareEvents.recycleAll(failures);
        } finally {
            unlock();
        }
    }

    private void awaitUnlocked(StreamCache stream, long event) {
        Failures failures = new Failures();
        stream.eventWaiters++;
        lock.unlock();
        try {
            failures.attempt(() -> driver.synchronize(event));
        } finally {
            lock.lock();
            stream.eventWaiters--;
        }
        if (stream.eventWaiters == 0) {
            Objects.requireNonNullElse(unrecycled.remove(stream), List.<Long>of())
                    .forEach(finished -> failures.attempt(() -> driver.recycle(finished)));
        }
        failures.throwIfAny();
    }

    private void recordDeferred() {
        while (!deferred.isEmpty()) {
            recordOrDefer(deferred.removeFirst());
        }
    }

    private void recordOrDefer(Block block) {
        try {
            for (; block.useCount > 0; block.useCount--) {
                StreamCache stream = block.uses[block.useCount - 1];
                if (!stream.detached) {
                    stream.events.add(spareEvents.record(stream.handle), block);
                    block.unfinishedEvents++;
                    if (stream.events.size() == 1) {
                        busyStreams.add(stream);
                    }
                }
            }
        } catch (RuntimeException | Error e) {
            deferred.addFirst(block);
            throw e;
        }
        if (block.unfinishedEvents == 0) {
            block.home.locked(() -> block.pool.dropHold(block));
        }
    }

    /** Ends a stream's oldest events. Blocks that follow each other under one lock take it once. */
    private void finish(StreamCache stream, int count) {
        if (count == 0) {
            return;
        }
        Stripe locked = null;
        try {
            for (int left = count; left > 0; left--) {
                Block block = stream.events.oldestBlock();
                retire(stream, stream.events.removeOldest());
                if (--block.unfinishedEvents > 0 || block.useCount > 0) {
                    continue;
                }
                if (locked == null || locked != block.home.stripe() || locked.overdrawn) {
                    Stripe previous = locked;
                    locked = null;
                    if (previous != null) {
                        previous.unlock();
                    }
                    block.home.lock();
                    locked = block.home.stripe();
                }
                block.pool.dropHold(block);
            }
        } finally {
            busyStreams.update(stream);
            if (locked != null) {
                locked.unlock();
            }
        }
    }

    private void retire(StreamCache stream, long event) {
        if (stream.eventWaiters == 0) {
            spareEvents.add(event);
        } else {
            unrecycled.computeIfAbsent(stream, key -> new ArrayList<>()).add(event);
        }
    }

    private void unlock() {
        anyDeferred = !deferred.isEmpty();
        WAITING.lazySet(this, busyStreams.size() + (anyDeferred ? 1 : 0));
        lock.unlock();
    }
}
