package io.accelport.runtime.internal.driver;

import io.accelport.spi.internal.LimitedExecutor;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs callbacks in the order in which they came. A callback that blocks is left to its thread, and another thread goes on
 * with the rest, so that one user's code cannot hold up everyone's.
 */
final class OrderedCallbacks {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Queue<Runnable> actions = new ConcurrentLinkedQueue<>();
    private final Executor supervisor;
    private final Executor workers;

    OrderedCallbacks(Executor ownThreads, Executor workers) {
        this.supervisor = LimitedExecutor.serial(
                ownThreads, e -> LoggerFactory.getLogger(OrderedCallbacks.class).warn("Cannot run callbacks", e));
        this.workers = workers;
    }

    /** The action throws nothing. */
    void add(Runnable action) {
        actions.add(action);
        supervisor.execute(this::supervise);
    }

    private void supervise() {
        while (!actions.isEmpty()) {
            Worker worker = new Worker();
            workers.execute(worker);
            Uninterruptibly.await(worker.started);
            Runnable seen;
            do {
                seen = worker.current;
            } while (!Uninterruptibly.await(worker.ended, PATIENCE_NANOS) && (seen == null || worker.current != seen));
            worker.replaced = true;
        }
    }

    private final class Worker implements Runnable {
        final CountDownLatch started = new CountDownLatch(1);
        final CountDownLatch ended = new CountDownLatch(1);
        volatile @Nullable Runnable current;
        volatile boolean replaced;

        @Override
        public void run() {
            started.countDown();
            for (Runnable action = actions.poll(); action != null; action = replaced ? null : actions.poll()) {
                current = action;
                action.run();
            }
            ended.countDown();
        }
    }
}
