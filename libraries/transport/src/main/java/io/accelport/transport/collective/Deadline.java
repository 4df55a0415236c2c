package io.accelport.transport.collective;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The time that is left for something. An interrupt ends a wait too. */
final class Deadline {
    private static final long PAUSE_MILLIS = 20;

    private final Duration timeout;
    private final long start = System.nanoTime();

    Deadline(Duration timeout) {
        this.timeout = timeout;
    }

    /** For a wait that only an interrupt or the awaited future ends. */
    static Deadline none() {
        return new Deadline(Duration.ofNanos(Long.MAX_VALUE));
    }

    /** Never 0, which sockets take to mean no limit. */
    int millisLeft() {
        return (int) Math.max(1, Math.min(Integer.MAX_VALUE, left().toMillis()));
    }

    Duration left() {
        return timeout.minusNanos(System.nanoTime() - start);
    }

    void check(Supplier<String> awaited) {
        if (left().isNegative()) {
            throw passed(awaited);
        }
    }

    /** Throws if the time has passed, or the thread has been interrupted. */
    void checkWithInterrupt(Supplier<String> awaited) {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted(awaited, new InterruptedException());
        }
        check(awaited);
    }

    /** Waits a moment before another try. */
    void pause(Supplier<String> awaited) {
        check(awaited);
        try {
            Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException e) {
            throw interrupted(awaited, e);
        }
    }

    <T extends @Nullable Object> T await(CompletableFuture<T> future, Supplier<String> awaited) {
        try {
            return future.get(left().toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw Futures.unwrap(e.getCause() != null ? e.getCause() : e);
        } catch (TimeoutException e) {
            throw passed(awaited);
        } catch (InterruptedException e) {
            throw interrupted(awaited, e);
        }
    }

    private TransportException passed(Supplier<String> awaited) {
        return new TransportException(
                Reason.TIMEOUT, "Timed out after " + timeout.toMillis() + " ms waiting for " + awaited.get() + ".");
    }

    static TransportException interrupted(Supplier<String> awaited, InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new TransportException(Reason.CLOSED, "Interrupted while waiting for " + awaited.get() + ".", cause);
    }
}
