package io.accelport.runtime.internal.driver;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.PrivatePools;
import io.accelport.spi.internal.Uninterruptibly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a device's native captures apart from waits for the whole device, which would invalidate them. Giving memory back
 * is such a wait too. A capture waits for those that have begun, and those that find a capture take another way.
 */
public final class CaptureWindows {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Set<Thread> capturers = new HashSet<>();
    private final List<Runnable> putOff = new ArrayList<>();
    private final List<CountDownLatch> waiting = new ArrayList<>();
    private int deviceWaits;

    CaptureWindows() {}

    /**
     * Returns once a stream may begin a capture. The result must be run when that capture has ended.
     *
     * @return null if a wait for the whole device outlasts the patience
     */
    public @Nullable Runnable open(PrivatePools pools, Duration patience) {
        // While any pool is routing, the allocator records no events for its frees and does not wait for them.
        PoolId pool = pools.create(null);
        pools.begin(pool, anyStream -> false);
        pools.release(pool);
        pools.holdReleases(true);
        Thread capturer = Thread.currentThread();
        CountDownLatch clear = new CountDownLatch(1);
        locked(() -> {
            capturers.add(capturer);
            waiting.add(clear);
        });
        Runnable end = () -> {
            close(capturer);
            pools.holdReleases(false);
            pools.end(pool);
            pools.release(pool);
        };
        if (Uninterruptibly.await(clear, patience.toNanos())) {
            return end;
        }
        end.run();
        return null;
    }

    private void close(Thread capturer) {
        List<Runnable> due = new ArrayList<>();
        locked(() -> {
            capturers.remove(capturer);
            due.addAll(putOff);
            putOff.clear();
        });
        try (Cleanup cleanup = new Cleanup("memory that was freed during a capture")) {
            due.forEach(release -> cleanup.attempt(() -> nowOrLater(release)));
        }
    }

    /** Runs the wait for the whole device, or the wait for each stream if a capture is under way. */
    void await(Runnable wholeDevice, Runnable eachStream) {
        if (!tryAlone(wholeDevice, () -> {})) {
            eachStream.run();
        }
    }

    /** Gives memory back now, or when the last capture ends. */
    void nowOrLater(Runnable release) {
        tryAlone(release, () -> putOff.add(release));
    }

    /** Waits for other threads' captures to end, for a release that cannot be put off. */
    void afterCaptures(Runnable release) {
        locked(() -> {
            while (!capturers.isEmpty() && !capturers.contains(Thread.currentThread())) {
                changed.awaitUninterruptibly();
            }
            deviceWaits++;
        });
        runAndLeave(release);
    }

    private boolean tryAlone(Runnable wait, Runnable otherwise) {
        lock.lock();
        try {
            if (!capturers.isEmpty()) {
                otherwise.run();
                return false;
            }
            deviceWaits++;
        } finally {
            lock.unlock();
        }
        runAndLeave(wait);
        return true;
    }

    private void runAndLeave(Runnable wait) {
        try {
            wait.run();
        } finally {
            locked(() -> deviceWaits--);
        }
    }

    private void locked(Runnable change) {
        lock.lock();
        try {
            change.run();
            if (deviceWaits == 0) {
                waiting.forEach(CountDownLatch::countDown);
                waiting.clear();
            }
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
