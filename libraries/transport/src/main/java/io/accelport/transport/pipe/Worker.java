package io.accelport.transport.pipe;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the device calls of one direction of a pipe, in order and off its event loop, since any of them may block. */
final class Worker implements Executor {
    private final Executor threads;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private boolean running;
    private volatile @Nullable Thread thread;

    Worker(Executor threads) {
        this.threads = threads;
    }

    @Override
    public void execute(Runnable task) {
        synchronized (tasks) {
            tasks.add(task);
            if (running) {
                return;
            }
            running = true;
        }
        threads.execute(this::runAll);
    }

    boolean isCurrentThread() {
        return thread == Thread.currentThread();
    }

    private void runAll() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (Throwable e) {
                LoggerFactory.getLogger(Pipe.class).warn("Releasing a message failed", e);
            }
        }
    }

    private @Nullable Runnable next() {
        synchronized (tasks) {
            running = !tasks.isEmpty();
            thread = running ? Thread.currentThread() : null;
            return tasks.poll();
        }
    }
}
