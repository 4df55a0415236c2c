package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.internal.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what another thread is bound to do. The limit only turns a hang into a failure. */
final class Eventually {
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(60);

    private Eventually() {}

    static void holds(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - start)
                    .as("time spent waiting for a condition")
                    .isLessThan(LIMIT_NANOS);
            LockSupport.parkNanos(200_000);
        }
    }

    static void opens(CountDownLatch latch) {
        assertThat(Uninterruptibly.await(latch, LIMIT_NANOS))
                .as("the latch opened")
                .isTrue();
    }
}
