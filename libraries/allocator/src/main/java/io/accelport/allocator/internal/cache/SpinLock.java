package io.accelport.allocator.internal.cache;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for sections that never block. It costs one atomic instruction where a queueing lock costs
 * two, because unlocking wakes nobody: a waiter spins, then naps for longer and longer. Not reentrant.
 */
final class SpinLock {
    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);
    /** The middle of the array, so that no other object shares the word's cache line. */
    private static final int HELD = 7;

    private static final int SPINS = 64;
    private static final long LONGEST_NAP_NANOS = 1_000_000;

    private final long[] words = new long[2 * HELD + 1];

    void lock() {
        if (!WORD.compareAndSet(words, HELD, 0L, 1L)) {
            await();
        }
    }

    void unlock() {
        WORD.setRelease(words, HELD, 0L);
    }

    private void await() {
        boolean interrupted = false;
        long nap = 1_000;
        int spins = 0;
        while ((long) WORD.getOpaque(words, HELD) != 0 || !WORD.compareAndSet(words, HELD, 0L, 1L)) {
            if (spins < SPINS) {
                spins++;
                Thread.onSpinWait();
            } else {
                // An interrupted thread would not park at all.
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(this, nap);
                nap = Math.min(2 * nap, LONGEST_NAP_NANOS);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
