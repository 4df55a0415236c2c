package io.accelport.runtime.internal.driver;

import io.accelport.spi.internal.CoreThreads;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The threads that run users' code, so that it never runs under a lock of ours or holds up another's completion. */
public final class Callbacks implements AutoCloseable {
    private static final long IDLE_SECONDS = 2;
    private static final long CLOSING_SECONDS = 10;

    private final Set<Thread> ownThreads = ConcurrentHashMap.newKeySet();
    private final Queue<Runnable> ordered = new ArrayDeque<>();
    private boolean runningOrdered;

    /** Made on first use, to keep its classes out of a program's start-up. */
    private volatile @Nullable ThreadPoolExecutor pool;

    private boolean closed;

    /** Runs a task that may block for as long as it likes. */
    public void run(Runnable task) {
        try {
            pool().execute(task);
        } catch (RejectedExecutionException afterClose) {
            CoreThreads.start("accelport-callback", task);
        }
    }

    private ThreadPoolExecutor pool() {
        ThreadPoolExecutor known = pool;
        return known != null ? known : startPool();
    }

    private synchronized ThreadPoolExecutor startPool() {
        ThreadPoolExecutor known = pool;
        if (known == null) {
            if (closed) {
                throw new RejectedExecutionException();
            }
            known = new ThreadPoolExecutor(
                    0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), this::newThread);
            pool = known;
        }
        return known;
    }

    /** Runs a listener or a release action after all that were passed here before it. What it throws is logged. */
    public void runInOrder(Runnable task) {
        synchronized (ordered) {
            ordered.add(task);
            if (runningOrdered) {
                return;
            }
            runningOrdered = true;
        }
        run(this::runOrdered);
    }

    private void runOrdered() {
        for (Runnable task = nextOrdered(); task != null; task = nextOrdered()) {
            try {
                task.run();
            } catch (Throwable e) {
                LoggerFactory.getLogger(Callbacks.class).warn("A listener or release action failed", e);
            }
        }
    }

    private @Nullable Runnable nextOrdered() {
        synchronized (ordered) {
            runningOrdered = !ordered.isEmpty();
            return ordered.poll();
        }
    }

    private Thread newThread(Runnable worker) {
        return CoreThreads.create("accelport-callback", () -> {
            ownThreads.add(Thread.currentThread());
            try {
                worker.run();
            } finally {
                ownThreads.remove(Thread.currentThread());
            }
        });
    }

    /** Waits a bounded time for the tasks so far, unless it is called by one of them. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        ThreadPoolExecutor threads = pool;
        if (threads == null) {
            return;
        }
        threads.shutdown();
        if (ownThreads.contains(Thread.currentThread())) {
            return;
        }
        try {
            if (!threads.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS)) {
                LoggerFactory.getLogger(Callbacks.class)
                        .warn("A callback is still running {} seconds after Accelport was closed", CLOSING_SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
