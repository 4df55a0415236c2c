package io.accelport.runtime.internal.driver;

import io.accelport.spi.internal.CoreThreads;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One backend's thread for reaping what nobody else waits for. It sleeps until a driver signals, and polls the streams
 * of a driver that cannot. It runs no user's code, and ends when idle.
 */
final class Poller {
    private static final long SHORTEST_PAUSE_NANOS = 10_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000;

    /** A pause is this small a part of the time waited so far, which bounds what polling adds to a wait. */
    private static final int WAITED_PER_PAUSE = 16;

    /** Streams that expect a signal are polled this often all the same, since a failed device may send none. */
    static final long SWEEP_NANOS = 50_000_000;

    private static final long IDLE_NANOS = 1_000_000_000;

    private final Set<PendingWork> watched = ConcurrentHashMap.newKeySet();
    private final Set<PendingWork> polled = ConcurrentHashMap.newKeySet();
    private final Queue<Runnable> chores = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile long lastNews;
    private volatile boolean stopping;
    private volatile @Nullable Thread thread;

    void update(PendingWork stream, boolean isWatched, boolean isPolled) {
        setMember(watched, stream, isWatched);
        setMember(polled, stream, isPolled);
    }

    private static void setMember(Set<PendingWork> set, PendingWork stream, boolean member) {
        if (member) {
            set.add(stream);
        } else {
            set.remove(stream);
        }
    }

    /** Runs a chore that throws nothing. Any thread may call, even a driver's. */
    void submit(Runnable chore) {
        chores.add(chore);
        start(true);
    }

    /** To be called after something to wait for was added. */
    void start(boolean wake) {
        lastNews = System.nanoTime();
        if (!running.get() && running.compareAndSet(false, true)) {
            try {
                CoreThreads.start("accelport-poller", this::run);
            } catch (OutOfMemoryError noThread) {
                running.set(false);
                throw noThread;
            }
        } else if (wake) {
            LockSupport.unpark(thread);
        }
    }

    void stopWhenIdle() {
        stopping = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        do {
            thread = Thread.currentThread();
            try {
                pollWhileNeeded();
            } finally {
                thread = null;
                running.set(false);
            }
        } while (hasWork() && running.compareAndSet(false, true));
    }

    private boolean hasWork() {
        return !watched.isEmpty() || !chores.isEmpty();
    }

    private void pollWhileNeeded() {
        long lastSweep = System.nanoTime();
        while (hasWork() || (!stopping && System.nanoTime() - lastNews < IDLE_NANOS)) {
            for (Runnable chore = chores.poll(); chore != null; chore = chores.poll()) {
                chore.run();
            }
            long start = System.nanoTime();
            boolean sweep = start - lastSweep >= SWEEP_NANOS;
            lastSweep = sweep ? start : lastSweep;
            for (PendingWork stream : sweep ? watched : polled) {
                if (stream.reap()) {
                    lastNews = start;
                }
            }
            // An interrupt would turn the pause into a spin, and a chore may have used up the wake-up for the next one.
            Thread.interrupted();
            if (chores.isEmpty() && (!stopping || hasWork())) {
                LockSupport.parkNanos(polled.isEmpty() ? SWEEP_NANOS : pause(start));
            }
        }
    }

    /** It is at least as long as the polling took, so that many streams do not fill a core. */
    private long pause(long pollingSince) {
        long now = System.nanoTime();
        long wanted = Math.min(LONGEST_PAUSE_NANOS, (now - lastNews) / WAITED_PER_PAUSE);
        long rest = Math.min(SWEEP_NANOS, 2 * (now - pollingSince));
        return Math.max(SHORTEST_PAUSE_NANOS, Math.max(wanted, rest));
    }
}
