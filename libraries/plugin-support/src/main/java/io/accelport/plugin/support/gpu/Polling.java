package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.internal.CurrentThread;
import java.util.function.BooleanSupplier;

/**
 * Waits by asking, where a driver's own wait does harm.
 *
 * @since 0.2
 */
public final class Polling {
    /** A sleep takes about 60 microseconds at the least, which would make a shorter wait much too late. */
    private static final long SPIN_NANOS = 100_000;

    private static final long LONGEST_PAUSE_NANOS = 1_000_000;

    /** A pause is this part of the time that the wait has taken so far, which bounds how late the wait ends. */
    private static final int PAUSE_DIVISOR = 32;

    private Polling() {}

    /** Returns once the condition holds. An interrupt does not end the wait, and stays set. */
    public static void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (!condition.getAsBoolean()) {
                long waited = System.nanoTime() - start;
                if (waited < SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    interrupted |= Thread.interrupted();
                    CurrentThread.pause(Math.min(waited / PAUSE_DIVISOR, LONGEST_PAUSE_NANOS));
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
