package io.accelport.transport.pipe;

import io.accelport.spi.internal.LimitedExecutor;
import io.accelport.transport.internal.wire.Futures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a connection: a state machine on the event loop that takes steps until it has to wait for the socket,
 * the worker or the user, each of which then runs it again.
 */
abstract class Direction {
    /** After this many, the loop's other connections get a turn. */
    private static final int MOST_STEPS_IN_A_ROW = 32;

    final Connection connection;
    final LimitedExecutor worker;

    /** Completes once the direction has failed and given all its memory back. */
    final CompletableFuture<Boolean> released = new CompletableFuture<>();

    private boolean running;
    private @Nullable CompletableFuture<?> awaited;
    private @Nullable RuntimeException failure;

    Direction(Connection connection, LimitedExecutor worker) {
        this.connection = connection;
        this.worker = worker;
    }

    /** Returns false if there is nothing to do for now. */
    abstract boolean step();

    void paused() {}

    /** Deals with what a step threw. */
    abstract void stepFailed(RuntimeException cause);

    /** Gives everything back. By now the socket touches no message's memory. */
    abstract void release(RuntimeException cause);

    final void run() {
        if (running) {
            return;
        }
        running = true;
        try {
            for (int steps = 1; failure == null && step(); steps++) {
                if (steps == MOST_STEPS_IN_A_ROW) {
                    connection.later(this::run);
                    break;
                }
            }
        } catch (Throwable e) {
            stepFailed(Futures.unwrap(e));
        } finally {
            running = false;
        }
        if (failure == null) {
            paused();
        }
    }

    /** Tells whether a future is done. If not, this runs again when it is. */
    final boolean isDone(CompletableFuture<?> future) {
        if (future.isDone()) {
            return true;
        }
        if (awaited != future) {
            awaited = future;
            connection.after(future, this::run);
        }
        return false;
    }

    final void fail(RuntimeException cause) {
        if (failure == null) {
            failure = cause;
            release(cause);
        }
    }

    final @Nullable RuntimeException failure() {
        return failure;
    }
}
