package io.accelport.registry.internal.discovery;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a thread that prepares a swap rest between short spells of work. Copying and loading a plugin would otherwise hold
 * a core for whole time slices, which a request that wakes on that core has to wait out.
 */
public final class Pacing {
    private static final long WORK_NANOS = 100_000;

    /** Each end of a rest may take a request's core. With shorter rests, more than one request in a hundred lost it. */
    private static final long REST_NANOS = 700_000;

    /** About a second of them, which is a tenth of the default open timeout. */
    private static final int MOST_RESTS = 1400;

    /** When a paced thread last rested, and how often it has. */
    private static final ThreadLocal<long @Nullable []> RESTED = new ThreadLocal<>();

    private Pacing() {}

    public static <R extends @Nullable Object> R call(Supplier<R> work) {
        RESTED.set(new long[] {System.nanoTime(), 0});
        try {
            return work.get();
        } finally {
            RESTED.remove();
        }
    }

    public static void run(Runnable work) {
        call(() -> {
            work.run();
            return work;
        });
    }

    /** Lets this thread work on without rests. */
    public static void stop() {
        RESTED.remove();
    }

    /** Rests if this thread is paced and its spell is over. */
    public static void restIfDue() {
        long[] rested = RESTED.get();
        if (rested != null && System.nanoTime() - rested[0] > WORK_NANOS && rested[1]++ < MOST_RESTS) {
            LockSupport.parkNanos(REST_NANOS);
            rested[0] = System.nanoTime();
        }
    }
}
