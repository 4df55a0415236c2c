package io.accelport.transport.pipe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A user's future, whose outcome an event loop decides without running the stages that depend on it. Either the loop
 * claims it or the user ends it, as by a timeout, so a message is never handed to a future that cannot take it.
 */
class Promise<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Executor executor;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CompletableFuture<Runnable> outcome = new CompletableFuture<>();
    private volatile boolean joined;

    Promise(Executor executor) {
        this.executor = executor;
    }

    private boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    /** Returns false, and does nothing, if the user has ended it. */
    final boolean succeed(@Nullable T value) {
        return settle(() -> super.complete(value));
    }

    final void fail(Throwable cause) {
        settle(() -> super.completeExceptionally(cause));
    }

    private boolean settle(Runnable finish) {
        if (!claim()) {
            return false;
        }
        outcome.complete(finish);
        if (!joined) {
            executor.execute(finish);
        }
        return true;
    }

    /** A thread that waits anyway completes the future itself, which saves waking another one just to wake it. */
    @Override
    public final T join() {
        joined = true;
        outcome.join().run();
        return super.join();
    }

    @Override
    public final boolean complete(T value) {
        return endedByUser() && super.complete(value);
    }

    @Override
    public final boolean completeExceptionally(Throwable cause) {
        return endedByUser() && super.completeExceptionally(cause);
    }

    @Override
    public final boolean cancel(boolean mayInterrupt) {
        return endedByUser() ? super.cancel(mayInterrupt) : isCancelled();
    }

    private boolean endedByUser() {
        return claim() && outcome.complete(() -> {});
    }
}
