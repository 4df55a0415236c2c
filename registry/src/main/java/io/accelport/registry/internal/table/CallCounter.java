package io.accelport.registry.internal.table;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Counts calls in flight, in stripes, so that threads do not contend. A thread leaves by the stripe it entered. A stripe
 * has a <em>seat</em> for one call, which is left without an atomic step, and a count for the calls that find it taken.
 */
final class CallCounter {
    private static final int STRIPES = 32;

    /** Two cache lines, since processors fetch them in pairs. */
    private static final int SPACING = 16;

    private static final int SEAT = 0;
    private static final int COUNT = 1;
    private static final long POLL_NANOS = 50_000;

    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);

    private final long[] cells = new long[(STRIPES + 1) * SPACING];

    void enter() {
        long thread = Thread.currentThread().getId();
        int stripe = stripeOf(thread);
        if (!CELL.compareAndSet(cells, stripe + SEAT, 0L, thread)) {
            count(stripe, 1);
        }
    }

    void exit() {
        long thread = Thread.currentThread().getId();
        int stripe = stripeOf(thread);
        if (read(stripe + SEAT) == thread) {
            CELL.setRelease(cells, stripe + SEAT, 0L);
        } else {
            count(stripe, -1);
        }
    }

    /** Waits for the calls that are in flight. The caller has seen to it that no new one gets further than counting. */
    void awaitNone() {
        for (int stripe = SPACING; stripe < cells.length; stripe += SPACING) {
            int at = stripe;
            // The seat first, since a nested call gives up its outer call's seat and leaves that one in the count.
            awaitEnd(() -> read(at + SEAT) != 0 || read(at + COUNT) != 0);
        }
    }

    static void awaitEnd(BooleanSupplier inCall) {
        boolean interrupted = false;
        while (inCall.getAsBoolean()) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(POLL_NANOS);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private long read(int cell) {
        return (long) CELL.getVolatile(cells, cell);
    }

    private void count(int stripe, long change) {
        var unused = (long) CELL.getAndAdd(cells, stripe + COUNT, change);
    }

    private static int stripeOf(long thread) {
        return (((int) thread & (STRIPES - 1)) + 1) * SPACING;
    }
}
