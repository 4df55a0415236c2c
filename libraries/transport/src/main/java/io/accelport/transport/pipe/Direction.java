package io.accelport.transport.pipe;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One direction of a connection: a state machine that takes steps until it has to wait. It has no thread of its own.
 * Whoever brings it news, be it a caller or an event loop, runs it unless another thread does already. Only a step that
 * may block, as any device call may, moves it to a <i>worker</i> from the pool.
 */
abstract class Direction {
    /** How long a worker polls in the middle of a tensor before it sleeps. That is a few times what sleeping and being woken costs. */
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** After this many, a caller or an event loop leaves the rest to a worker. */
    private static final int MOST_STEPS_IN_A_ROW = 64;

    private static final int IDLE = 0;
    private static final int RUNNING = 1;
    private static final int RUNNING_WITH_NEWS = 2;

    /** How many directions the thread is running, one inside another. */
    private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

    enum Step {
        AGAIN,
        /** Whatever it waits for will run it again. */
        WAIT,
        /** It waits for the wire. */
        STARVED,
        TO_WORKER
    }

    final Connection connection;

    /** Completes once the direction has failed, given all its memory back and let go of the wire. */
    final CompletableFuture<Boolean> released = new CompletableFuture<>();

    /** Held while a chunk's memory is touched, and only if the direction has not failed. */
    final Object touching = new Object();

    private final Executor workers;
    private final AtomicInteger turn = new AtomicInteger();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    // From here on, as in the subclasses, the state is the running thread's.
    private boolean onWorker;
    private boolean starved;
    private long starvedSince;
    private @Nullable CompletableFuture<?> awaited;

    Direction(Connection connection, Executor workers) {
        this.connection = connection;
        this.workers = workers;
    }

    abstract Step step() throws IOException;

    /** Takes the place of {@link #step} once the direction has failed. */
    abstract Step windDown(RuntimeException cause);

    /** Deals with what a step threw. It must fail the direction. */
    abstract void stepFailed(Throwable cause);

    /** Asks the wire to run the direction again. */
    abstract void sleep(long starvedNanos);

    /** Tells whether the wire is in the middle of a tensor, so that the peer is probably about to move. */
    abstract boolean isStreaming();

    static boolean isCurrentThreadRunningOne() {
        return DEPTH.get()[0] > 0;
    }

    final void run() {
        if (turn.getAndUpdate(now -> now == IDLE ? RUNNING : RUNNING_WITH_NEWS) == IDLE) {
            drive(false);
        }
    }

    private void drive(boolean worker) {
        int[] depth = DEPTH.get();
        depth[0]++;
        try {
            int steps = 0;
            do {
                turn.set(RUNNING);
                onWorker = worker;
                Step last;
                do {
                    last = guardedStep();
                } while (last == Step.AGAIN && (worker || ++steps < MOST_STEPS_IN_A_ROW));
                if (last != Step.WAIT) {
                    workers.execute(() -> drive(true));
                    return;
                }
            } while (!turn.compareAndSet(RUNNING, IDLE));
        } finally {
            depth[0]--;
        }
    }

    private Step guardedStep() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            return windDown(cause);
        }
        try {
            Step step = step();
            starved &= step == Step.STARVED || step == Step.TO_WORKER;
            return step == Step.STARVED ? starve() : step;
        } catch (Throwable e) {
            stepFailed(e);
            return Step.AGAIN;
        }
    }

    private Step starve() {
        long now = System.nanoTime();
        if (!starved) {
            starved = true;
            starvedSince = now;
        }
        if (onWorker && isStreaming() && now - starvedSince < SPIN_NANOS) {
            yieldCore();
            return Step.AGAIN;
        }
        sleep(now - starvedSince);
        return Step.WAIT;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it: the peer may be waiting for this very core.
    private static void yieldCore() {
        Thread.yield();
    }

    /** Notes that the wire has moved bytes. */
    final void progressed() {
        starved = false;
    }

    final boolean onWorker() {
        return onWorker;
    }

    /** Tells whether a future is done. If not, this runs again when it is. */
    @SuppressWarnings("FutureReturnValueIgnored") // A run throws nothing.
    final boolean isDone(CompletableFuture<?> future) {
        if (future.isDone()) {
            return true;
        }
        if (awaited != future) {
            awaited = future;
            future.whenComplete((result, thrown) -> run());
        }
        return false;
    }

    final void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
        run();
    }

    final @Nullable RuntimeException failure() {
        return failure.get();
    }

    /** Returns once a direction that has failed no longer touches any chunk. */
    final void awaitUntouched() {
        synchronized (touching) {
            Objects.requireNonNull(failure());
        }
    }

    /** Closes what a failed direction still holds. */
    static void release(AutoCloseable held) {
        try {
            held.close();
        } catch (Throwable e) {
            LoggerFactory.getLogger(Pipe.class).warn("Releasing a message failed", e);
        }
    }
}
