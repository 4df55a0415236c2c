package io.accelport.transport.internal.wire;

import io.accelport.spi.DriverException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Lets a failure keep its kind on the way through a future. */
public final class Futures {
    private Futures() {}

    public static <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw unwrap(e);
        }
    }

    public static RuntimeException unwrap(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof RuntimeException unchecked ? unchecked : new DriverException(cause.toString(), cause);
    }

    /** Waits for a future that cannot fail. An interrupt ends the wait, and stays set. */
    public static void awaitUnlessInterrupted(CompletableFuture<?> future) {
        try {
            future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw unwrap(new CompletionException(e.getCause()));
        }
    }
}
