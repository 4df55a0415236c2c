package io.accelport.runtime.internal.driver;

import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.LimitedExecutor;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The threads that run users' code, so that it never runs under one of Accelport's locks. Each kind of callback has a
 * share of the threads to itself, so one kind that blocks cannot hold up another.
 */
public final class Callbacks {
    private static final long IDLE_SECONDS = 2;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long POLL_NANOS = 200_000;

    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> CoreThreads.create("accelport-callback", task),
            (task, closed) -> CoreThreads.start("accelport-callback", task));

    private final @Nullable Executor usersExecutor;
    private final Kind stages = new Kind(64);
    private final Kind listeners = new Kind(16);
    private final Kind releases = new Kind(8);
    private final Kind trackers = new Kind(16);
    private final OrderedCallbacks listenerCalls = new OrderedCallbacks(threads, listeners::start);

    /** In order, since a buffer's release may need the stream that a later action destroys. */
    private final OrderedCallbacks releaseQueue = new OrderedCallbacks(threads, releases::start);

    private final Map<Thread, Kind> running = new ConcurrentHashMap<>();
    private volatile long lastProgress;

    /** A null executor stands for Accelport's own threads. */
    public Callbacks(@Nullable Executor usersExecutor) {
        this.usersExecutor = usersExecutor;
    }

    /** Completes a future, which runs the stages that depend on it. */
    void runStages(Runnable complete) {
        stages.execute(complete);
    }

    /**
     * Returns an executor for the calls of one listener, which it runs one at a time and in order. They also keep their
     * order with the calls of other listeners, unless one of those blocks.
     */
    public Executor newListenerQueue() {
        Queue<Runnable> calls = new ConcurrentLinkedQueue<>();
        Executor oneAtATime = LimitedExecutor.serial(Runnable::run, Callbacks::report);
        Runnable next = () -> oneAtATime.execute(() -> calls.remove().run());
        return call -> {
            calls.add(listeners.counted(call));
            listenerCalls.add(next);
        };
    }

    /** Returns an executor for the deliveries to one tracker, which it runs one at a time and in order. */
    public Executor newTrackerQueue() {
        Executor serial = LimitedExecutor.serial(trackers::start, Callbacks::report);
        return delivery -> serial.execute(trackers.counted(delivery));
    }

    /** Runs an owner's release action after those that came before it, unless one of them blocks. */
    public void runRelease(Runnable action) {
        releaseQueue.add(releases.counted(action));
    }

    /** Returns the threads for Accelport's own chores. The caller bounds how many it takes. */
    Executor ownThreads() {
        return threads;
    }

    /** Tells whether the caller is a callback. */
    boolean isCurrentThread() {
        return running.containsKey(Thread.currentThread());
    }

    public int runningCount() {
        return running.size();
    }

    public int queuedCount() {
        return Math.max(0, unfinished() - running.size());
    }

    private int unfinished() {
        return stages.unfinished.get()
                + listeners.unfinished.get()
                + trackers.unfinished.get()
                + releases.unfinished.get();
    }

    /** Lets the threads end as soon as they are idle. A later callback still runs. */
    public void shutDown() {
        lastProgress = System.nanoTime();
        threads.shutdown();
    }

    /**
     * Waits, deaf to interrupts, until every callback has run, or none has ended for ten seconds, or the time is up. A
     * callback cannot wait for its own kind, so it waits at most for the release actions.
     *
     * @return whether they have run
     */
    public boolean awaitAll(long nanos) {
        Kind own = running.get(Thread.currentThread());
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (own == null ? unfinished() > 0 : own != releases && releases.unfinished.get() > 0) {
                long now = System.nanoTime();
                if (now - start >= nanos || now - lastProgress >= PATIENCE_NANOS) {
                    LoggerFactory.getLogger(Callbacks.class)
                            .warn("Accelport has closed without waiting for {} unfinished callbacks.", unfinished());
                    return false;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(POLL_NANOS);
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void report(Throwable failure) {
        LoggerFactory.getLogger(Callbacks.class).warn("A listener or release action failed", failure);
    }

    private final class Kind {
        private final LimitedExecutor share;
        private final AtomicInteger unfinished = new AtomicInteger();

        Kind(int mostThreads) {
            share = new LimitedExecutor(threads, mostThreads, Callbacks::report);
        }

        void execute(Runnable callback) {
            start(counted(callback));
        }

        /** The user's executor is called from a thread of the share, since it may block or run the task on the spot. */
        void start(Runnable task) {
            Executor executor = usersExecutor;
            share.execute(executor == null ? task : () -> handTo(executor, task));
        }

        private void handTo(Executor executor, Runnable task) {
            try {
                executor.execute(task);
            } catch (RejectedExecutionException fullOrShutDown) {
                task.run();
            }
        }

        Runnable counted(Runnable callback) {
            unfinished.incrementAndGet();
            return () -> {
                Kind outer = running.put(Thread.currentThread(), this);
                try {
                    callback.run();
                } catch (Throwable e) {
                    report(e);
                } finally {
                    // A work-stealing pool can run one callback inside another.
                    running.compute(Thread.currentThread(), (thread, inner) -> outer);
                    lastProgress = System.nanoTime();
                    unfinished.decrementAndGet();
                }
            };
        }
    }
}
