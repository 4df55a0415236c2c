package io.accelport.runtime.internal.driver;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.NullUnmarked;

/**
 * A future for work that had finished before the future was asked for. Joining it wakes no thread. Its stages still go to
 * the callback threads, since they may block or ask for the next future, until the user has seen that it is done.
 */
@NullUnmarked // Its only value is null.
final class FinishedFuture extends CompletableFuture<Void> {
    private final Executor stages;
    private volatile boolean seen;

    FinishedFuture(Executor callbacks) {
        stages = stage -> {
            if (seen) {
                stage.run();
            } else {
                callbacks.execute(stage);
            }
        };
        super.complete(null);
    }

    @Override
    public boolean isDone() {
        seen = true;
        return super.isDone();
    }

    @Override
    public Void join() {
        seen = true;
        return super.join();
    }

    @Override
    public Void get() throws InterruptedException, ExecutionException {
        seen = true;
        return super.get();
    }

    @Override
    public Void get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        seen = true;
        return super.get(timeout, unit);
    }

    @Override
    public <U> CompletableFuture<U> thenApply(Function<? super Void, ? extends U> fn) {
        return thenApplyAsync(fn, stages);
    }

    @Override
    public CompletableFuture<Void> thenAccept(Consumer<? super Void> action) {
        return thenAcceptAsync(action, stages);
    }

    @Override
    public CompletableFuture<Void> thenRun(Runnable action) {
        return thenRunAsync(action, stages);
    }

    @Override
    public <U> CompletableFuture<U> thenCompose(Function<? super Void, ? extends CompletionStage<U>> fn) {
        return thenComposeAsync(fn, stages);
    }

    @Override
    public CompletableFuture<Void> whenComplete(BiConsumer<? super Void, ? super Throwable> action) {
        return whenCompleteAsync(action, stages);
    }

    @Override
    public <U> CompletableFuture<U> handle(BiFunction<? super Void, Throwable, ? extends U> fn) {
        return handleAsync(fn, stages);
    }

    @Override
    public <U, V> CompletableFuture<V> thenCombine(
            CompletionStage<? extends U> other, BiFunction<? super Void, ? super U, ? extends V> fn) {
        return thenCombineAsync(other, fn, stages);
    }

    @Override
    public <U> CompletableFuture<Void> thenAcceptBoth(
            CompletionStage<? extends U> other, BiConsumer<? super Void, ? super U> action) {
        return thenAcceptBothAsync(other, action, stages);
    }

    @Override
    public CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
        return runAfterBothAsync(other, action, stages);
    }

    @Override
    public <U> CompletableFuture<U> applyToEither(CompletionStage<? extends Void> other, Function<? super Void, U> fn) {
        return applyToEitherAsync(other, fn, stages);
    }

    @Override
    public CompletableFuture<Void> acceptEither(CompletionStage<? extends Void> other, Consumer<? super Void> action) {
        return acceptEitherAsync(other, action, stages);
    }

    @Override
    public CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
        return runAfterEitherAsync(other, action, stages);
    }
}
