package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Freed blocks that other streams may still use. Each waits for one event on each of those streams. A block whose events
 * cannot be recorded now is <em>deferred</em>, which is safe because a later event covers the same work.
 */
final class PendingFrees {
    private static final int QUERIED_TOGETHER = 4;

    private final DeviceState device;
    private final MemoryDriver driver;
    private final SpinLock lock = new SpinLock();
    private final List<StreamCache> busyStreams = new ArrayList<>();
    private final ArrayDeque<Block> deferred = new ArrayDeque<>();
    /** Finished events that a thread may be waiting for outside the lock. */
    private final Map<StreamCache, List<Long>> unrecycled = new HashMap<>();

    /** Where the next poll starts, if there are too many busy streams to ask all. */
    private int cursor;

    private final long[] oldestEvents = new long[QUERIED_TOGETHER];

    /** The number of busy streams, and 1 more if any block is deferred. Reading an old value only puts a poll off. */
    private final AtomicInteger waiting = new AtomicInteger();

    PendingFrees(DeviceState device) {
        this.device = device;
        this.driver = device.driver;
    }

    boolean isEmpty() {
        return waiting.get() == 0;
    }

    /** Returns about how many streams have events that blocks wait for. */
    int busyCount() {
        return waiting.get();
    }

    /** Takes over a pending block. If the driver fails, the block is deferred and the failure thrown. */
    void add(Block block, boolean defer) {
        lock.lock();
        try {
            if (!device.closed) {
                deferred.addLast(block);
                if (!defer) {
                    recordDeferred();
                }
            }
        } finally {
            unlock();
        }
    }

    /**
     * Completes what has finished, and stops after so many busy streams. Unless it insists, it leaves that to a thread
     * that is already at it.
     */
    void poll(boolean insist, int mostBusy) {
        if (insist) {
            lock.lock();
        } else if (!lock.tryLock()) {
            return;
        }
        try {
            if (!deferred.isEmpty()) {
                recordDeferred();
            }
            int count = busyStreams.size();
            if (count > Math.min(mostBusy, QUERIED_TOGETHER)) {
                cursor = advanceFrom(count <= mostBusy ? 0 : cursor, count, mostBusy);
            } else if (count > 0) {
                pollTogether(count);
            }
        } finally {
            unlock();
        }
    }

    /** Most polls find nothing, and then enter the driver only once. */
    private void pollTogether(int count) {
        for (int i = 0; i < count; i++) {
            oldestEvents[i] = busyStreams.get(i).events.oldestEvent();
        }
        int first = driver.firstFinished(oldestEvents, count);
        if (first < count) {
            finishOldest(busyStreams.get(first));
            advanceFrom(first, busyStreams.size() - first, count);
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
        while (stream.events.size() > 0) {
            if (!driver.isFinished(stream.events.oldestEvent())) {
                return false;
            }
            finishOldest(stream);
        }
        return true;
    }

    /** Waits for every event recorded so far. The caller holds no lock, and other threads' polls go on meanwhile. */
    void drain() {
        device.ledger.driver.count(DriverCounts.Count.SYNCHRONIZATIONS);
        lock.lock();
        try {
            recordDeferred();
            for (StreamCache stream : List.copyOf(busyStreams)) {
                if (stream.events.size() > 0) {
                    long end = stream.events.removed() + stream.events.size();
                    awaitUnlocked(stream, stream.events.newestEvent());
                    while (stream.events.removed() < end) {
                        finishOldest(stream);
                    }
                }
            }
        } finally {
            unlock();
        }
    }

    /** Completes the waits for a stream that is known to be idle, and records no more events on it. */
    void detach(StreamCache stream, Failures failures) {
        lock.lock();
        try {
            stream.detached = true;
            finishAll(stream, failures);
        } finally {
            unlock();
        }
    }

    /** Stops waiting for anything, because all memory is about to go back to the driver, which waits by itself. */
    void abandon(Failures failures) {
        lock.lock();
        try {
            deferred.clear();
            List.copyOf(busyStreams).forEach(stream -> finishAll(stream, failures));
        } finally {
            unlock();
        }
    }

    private void finishAll(StreamCache stream, Failures failures) {
        while (stream.events.size() > 0) {
            failures.attempt(() -> finishOldest(stream));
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
            Block block = deferred.getFirst();
            for (; block.useCount > 0; block.useCount--) {
                StreamCache stream = block.uses[block.useCount - 1];
                if (!stream.detached) {
                    stream.events.add(driver.record(stream.handle), block);
                    block.unfinishedEvents++;
                    if (stream.events.size() == 1) {
                        stream.busyIndex = busyStreams.size();
                        busyStreams.add(stream);
                    }
                }
            }
            deferred.removeFirst();
            releaseIfDone(block);
        }
    }

    private void finishOldest(StreamCache stream) {
        long event = stream.events.oldestEvent();
        Block block = stream.events.removeOldest();
        if (stream.events.size() == 0) {
            StreamCache last = busyStreams.remove(busyStreams.size() - 1);
            if (last != stream) {
                last.busyIndex = stream.busyIndex;
                busyStreams.set(last.busyIndex, last);
            }
        }
        block.unfinishedEvents--;
        releaseIfDone(block);
        if (stream.eventWaiters == 0) {
            driver.recycle(event);
        } else {
            unrecycled.computeIfAbsent(stream, key -> new ArrayList<>()).add(event);
        }
    }

    private void releaseIfDone(Block block) {
        if (block.unfinishedEvents > 0 || block.useCount > 0) {
            return;
        }
        StreamCache home = block.home;
        home.lock();
        try {
            block.pool.dropHold(block);
        } finally {
            home.unlock();
        }
    }

    private void unlock() {
        int count = busyStreams.size() + (deferred.isEmpty() ? 0 : 1);
        if (waiting.getPlain() != count) {
            waiting.setRelease(count);
        }
        lock.unlock();
    }
}
