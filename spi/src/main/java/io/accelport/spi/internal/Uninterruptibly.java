package io.accelport.spi.internal;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Waits that are deaf to interrupts, as a driver call is, and leave the interrupt set. They use latches, since joining a
 * future on a pool's thread would run other tasks under whatever locks the caller holds.
 */
public final class Uninterruptibly {
    private Uninterruptibly() {}

    public static void await(CountDownLatch latch) {
        await(latch, Long.MAX_VALUE);
    }

    /** Tells whether the latch opened in time. */
    public static boolean await(CountDownLatch latch, long nanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return latch.await(Math.max(0, nanos) - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
