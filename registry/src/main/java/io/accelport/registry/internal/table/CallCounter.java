package io.accelport.registry.internal.table;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/** Counts calls in flight, in stripes, so that threads do not contend. A thread leaves by the stripe it entered. */
final class CallCounter {
    private static final int STRIPES = 32;

    /** Two cache lines, since processors fetch them in pairs. */
    private static final int SPACING = 32;

    private static final long POLL_NANOS = 50_000;

    private final AtomicIntegerArray counts = new AtomicIntegerArray((STRIPES + 1) * SPACING);

    void enter() {
        counts.getAndIncrement(stripe());
    }

    void exit() {
        counts.getAndDecrement(stripe());
    }

    /** Waits for the calls that are in flight. The caller has seen to it that no new one gets further than counting. */
    void awaitNone() {
        boolean interrupted = false;
        for (int stripe = 1; stripe <= STRIPES; stripe++) {
            while (counts.get(stripe * SPACING) != 0) {
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static int stripe() {
        return (((int) Thread.currentThread().getId() & (STRIPES - 1)) + 1) * SPACING;
    }
}
