package io.accelport.allocator.internal.cache;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Freed blocks that other streams may still use. Each waits for one event on each of those streams. A block whose events
 * cannot be recorded now is <em>deferred</em>, which is safe because a later event covers the same work.
 */
final class PendingFrees {
    private final DeviceState device;
    private final MemoryDriver driver;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<StreamCache> busyStreams = new ArrayList<>();
    private final ArrayDeque<Block> deferred = new ArrayDeque<>();
    /** Someone waits for an event outside the lock, so nobody else may recycle one. */
    private boolean draining;

    private volatile boolean empty = true;

    PendingFrees(DeviceState device) {
        this.device = device;
        this.driver = device.driver;
    }

    boolean isEmpty() {
        return empty;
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

    /** Completes what has finished. Unless it insists, it leaves that to a thread that is already at it. */
    void poll(boolean insist) {
        if (insist) {
            lock.lock();
        } else if (!lock.tryLock()) {
            return;
        }
        try {
            recordDeferred();
            for (int i = busyStreams.size() - 1; i >= 0 && !draining; i--) {
                StreamCache stream = busyStreams.get(i);
                while (stream.events.size() > 0 && driver.isFinished(stream.events.oldestEvent())) {
                    finishOldest(stream);
                }
            }
        } finally {
            unlock();
        }
    }

    /** Waits for every event recorded so far. The caller holds the device's lock; frees go on meanwhile. */
    void drain() {
        device.ledger.driver.count(DriverCounts.Count.SYNCHRONIZATIONS);
        lock.lock();
        try {
            recordDeferred();
            draining = true;
            for (StreamCache stream : List.copyOf(busyStreams)) {
                for (int left = stream.events.size(); left > 0; left--) {
                    awaitUnlocked(stream.events.oldestEvent());
                    finishOldest(stream);
                }
            }
        } finally {
            draining = false;
            unlock();
        }
    }

    /** Completes the waits for a stream that is known to be idle. The caller holds the device's lock. */
    void forget(StreamCache stream, Failures failures) {
        lock.lock();
        try {
            stream.forgotten = true;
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

    private void awaitUnlocked(long event) {
        lock.unlock();
        try {
            driver.synchronize(event);
        } finally {
            lock.lock();
        }
    }

    private void recordDeferred() {
        while (!deferred.isEmpty()) {
            Block block = deferred.getFirst();
            for (; block.useCount > 0; block.useCount--) {
                StreamCache stream = block.uses[block.useCount - 1];
                if (!stream.forgotten) {
                    stream.events.add(driver.record(stream.handle), block);
                    block.unfinishedEvents++;
                    if (stream.events.size() == 1) {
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
            busyStreams.remove(stream);
        }
        block.unfinishedEvents--;
        releaseIfDone(block);
        driver.recycle(event);
    }

    private void releaseIfDone(Block block) {
        if (block.unfinishedEvents > 0 || block.useCount > 0) {
            return;
        }
        StreamCache home = block.pool.home;
        home.lock.lock();
        try {
            block.pool.dropHold(block);
        } finally {
            home.lock.unlock();
        }
        if (home.overdrawn) {
            device.ledger.settle();
        }
    }

    private void unlock() {
        boolean nowEmpty = busyStreams.isEmpty() && deferred.isEmpty();
        if (empty != nowEmpty) {
            empty = nowEmpty;
        }
        lock.unlock();
    }
}
