package io.accelport.allocator.internal.cache;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for short sections. It costs one atomic instruction where a queueing lock costs two, because unlocking wakes
 * nobody: a waiter spins, then naps for longer and longer. Not reentrant.
 */
@SuppressWarnings({"unused", "MultiVariableDeclaration"}) // The padding keeps other objects off the lock's cache line.
final class SpinLock {
    private static final AtomicLongFieldUpdater<SpinLock> HELD =
            AtomicLongFieldUpdater.newUpdater(SpinLock.class, "held");
    private static final AtomicLongFieldUpdater<SpinLock> NAPPING =
            AtomicLongFieldUpdater.newUpdater(SpinLock.class, "napping");
    private static final long MARKED = 2;
    private static final int SPINS = 64;
    private static final long LONGEST_NAP_NANOS = 1_000_000;

    private long before1, before2, before3, before4, before5, before6;
    private volatile long held;
    private volatile long napping;
    private long after1, after2, after3, after4, after5, after6;

    void lock() {
        if (!tryOnce()) {
            await();
        }
    }

    boolean tryOnce() {
        return HELD.compareAndSet(this, 0, 1);
    }

    /** Fails while another thread naps, so that frequent callers cannot starve that thread. */
    boolean tryLockMarked() {
        return napping == 0 && HELD.compareAndSet(this, 0, MARKED);
    }

    /** Tells whether the holder took it with {@link #tryLockMarked}, and has not unmarked it since. */
    boolean isMarked() {
        return held == MARKED;
    }

    void unmark() {
        HELD.lazySet(this, 1);
    }

    void unlock() {
        HELD.lazySet(this, 0);
    }

    private boolean take() {
        return held == 0 && tryOnce();
    }

    private void await() {
        for (int spins = 0; spins < SPINS; spins++) {
            Thread.onSpinWait();
            if (take()) {
                return;
            }
        }
        boolean interrupted = false;
        NAPPING.incrementAndGet(this);
        for (long nap = 1_000; !take(); nap = Math.min(2 * nap, LONGEST_NAP_NANOS)) {
            // An interrupted thread would not park at all.
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(this, nap);
        }
        NAPPING.decrementAndGet(this);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
