package io.accelport.transport.pipe;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A user's future, whose outcome a pipe decides without running the stages that depend on it. Either the pipe claims it or
 * the user ends it, as by a timeout, so a message is never handed to a future that cannot take it.
 */
class Promise<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Executor executor;
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Completes when the two fields below have their values, or the user has ended the future. */
    private final CompletableFuture<Boolean> decided = new CompletableFuture<>();

    private @Nullable T value;
    private @Nullable Throwable failure;
    private volatile boolean joined;

    /** The thread whose call has yet to return this future. */
    private @Nullable Thread maker;

    private boolean decidedByMaker;

    Promise(Executor executor) {
        this.executor = executor;
    }

    /** Until {@link #publish}, an outcome that this thread decides wakes no other. */
    final void withhold() {
        maker = Thread.currentThread();
    }

    /** Tells whether the outcome was decided while withheld. The caller must then have it {@linkplain #finish finished}. */
    final boolean publish() {
        maker = null;
        return decidedByMaker;
    }

    /** Tells whether the caller may {@link #decide} it, and then must. */
    final boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    /** Returns false, and does nothing, if the user has ended it. */
    final boolean succeed(@Nullable T result) {
        boolean ours = claim();
        if (ours) {
            decide(result, null);
        }
        return ours;
    }

    final void fail(Throwable cause) {
        if (claim()) {
            decide(null, cause);
        }
    }

    final void decide(@Nullable T result, @Nullable Throwable cause) {
        value = result;
        failure = cause;
        decided.complete(true);
        afterDeciding();
        if (maker == Thread.currentThread()) {
            decidedByMaker = true;
        } else if (!joined) {
            finishOnExecutor();
        }
    }

    final void finishOnExecutor() {
        executor.execute(this::finish);
    }

    final void finish() {
        if (failure != null) {
            super.completeExceptionally(failure);
        } else {
            super.complete(value);
        }
    }

    final boolean isDecided() {
        return decided.isDone();
    }

    /** Runs on a thread that is about to sleep until the outcome. */
    void beforeSleeping(long mostNanos) {}

    /** Runs once the pipe or the user has decided the outcome. */
    void afterDeciding() {}

    /** Runs after the user has cancelled or completed the future. */
    void endedByUser() {}

    /** A thread that waits anyway completes the future itself, which saves waking another one just to wake it. */
    @Override
    public final T join() {
        if (!isDone()) {
            joined = true;
            beforeSleeping(Long.MAX_VALUE);
            finishIf(decided.join());
        }
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        if (!isDone()) {
            joined = true;
            try {
                beforeSleeping(Long.MAX_VALUE);
                finishIf(decided.get());
            } finally {
                leave();
            }
        }
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!isDone()) {
            joined = true;
            try {
                long start = System.nanoTime();
                long nanos = Math.max(unit.toNanos(timeout), 0);
                beforeSleeping(nanos);
                finishIf(decided.get(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS));
            } finally {
                leave();
            }
        }
        return super.get();
    }

    private void finishIf(boolean decidedByPipe) {
        if (decidedByPipe) {
            finish();
        }
    }

    /** The outcome may have come just as the wait ended without it. */
    private void leave() {
        joined = false;
        if (!isDone() && decided.getNow(false)) {
            finishOnExecutor();
        }
    }

    @Override
    public final boolean complete(T result) {
        return claimForUser() && super.complete(result);
    }

    @Override
    public final boolean completeExceptionally(Throwable cause) {
        Objects.requireNonNull(cause);
        return claimForUser() && super.completeExceptionally(cause);
    }

    @Override
    public final boolean cancel(boolean mayInterrupt) {
        return claimForUser() ? super.cancel(mayInterrupt) : isCancelled();
    }

    private boolean claimForUser() {
        boolean theirs = claim();
        if (theirs) {
            endedByUser();
            decided.complete(false);
            afterDeciding();
        }
        return theirs;
    }
}
