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
    private static final long REST_NANOS = 300_000;

    /** When a paced thread last rested. */
    private static final ThreadLocal<long @Nullable []> RESTED = new ThreadLocal<>();

    private Pacing() {}

    public static <R extends @Nullable Object> R call(Supplier<R> work) {
        RESTED.set(new long[] {System.nanoTime()});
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

    /** Rests if this thread is paced and its spell is over. */
    public static void restIfDue() {
        long[] rested = RESTED.get();
        if (rested != null && System.nanoTime() - rested[0] > WORK_NANOS) {
            LockSupport.parkNanos(REST_NANOS);
            rested[0] = System.nanoTime();
        }
    }
}
