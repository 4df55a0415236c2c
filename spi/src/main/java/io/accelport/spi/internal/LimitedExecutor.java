package io.accelport.spi.internal;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts tasks in order on another executor's threads, and runs only so many at once. The rest wait in a queue. */
public final class LimitedExecutor implements Executor {
    private final Executor threads;
    private final int limit;
    private final Consumer<Throwable> onFailure;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private int running;
    private volatile @Nullable Thread serialThread;

    public LimitedExecutor(Executor threads, int limit, Consumer<Throwable> onFailure) {
        this.threads = threads;
        this.limit = limit;
        this.onFailure = onFailure;
    }

    /** Returns an executor on which each task ends before the next starts. */
    public static LimitedExecutor serial(Executor threads, Consumer<Throwable> onFailure) {
        return new LimitedExecutor(threads, 1, onFailure);
    }

    /** If no thread can be had, that is thrown, and the task stays queued for the thread of a later call. */
    @Override
    public void execute(Runnable task) {
        synchronized (tasks) {
            tasks.add(task);
            if (running == limit) {
                return;
            }
            running++;
        }
        try {
            threads.execute(this::runAll);
        } catch (RuntimeException | Error e) {
            synchronized (tasks) {
                running--;
            }
            throw e;
        }
    }

    /** Tells whether the caller is a task of this executor, which must be a serial one. */
    public boolean isCurrentThread() {
        return serialThread == Thread.currentThread();
    }

    /** Returns how many tasks have yet to start. */
    public int queued() {
        synchronized (tasks) {
            return tasks.size();
        }
    }

    private void runAll() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (Throwable e) {
                onFailure.accept(e);
            }
            // One task's interrupt is not the next one's.
            Thread.interrupted();
        }
    }

    private @Nullable Runnable next() {
        synchronized (tasks) {
            Runnable task = tasks.poll();
            serialThread = task == null ? null : Thread.currentThread();
            running -= task == null ? 1 : 0;
            return task;
        }
    }
}
