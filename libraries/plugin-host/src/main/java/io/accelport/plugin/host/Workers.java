package io.accelport.plugin.host;

import io.accelport.spi.DriverException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One generation's threads. They are daemons, and take no class loader or thread-local from whoever starts them. */
final class Workers implements ThreadFactory {
    static final int MOST_STREAM_THREADS = 512;

    private final int cores = Runtime.getRuntime().availableProcessors();
    private final List<Thread> threads = new ArrayList<>();
    private final ThreadPoolExecutor helpers;

    @SuppressWarnings("ThreadLocalUsage") // Only this generation's own threads have a value.
    private final ThreadLocal<@Nullable FloatScratch> scratch = new ThreadLocal<>();

    /** Its monitor comes before a queue's, and that before this object's. */
    private final List<WorkQueue> queues = new ArrayList<>();

    private int nextShared;
    private volatile boolean retired;

    Workers() {
        int spare = Math.max(1, cores - 1);
        helpers = new ThreadPoolExecutor(
                spare,
                spare,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(spare),
                this,
                new ThreadPoolExecutor.DiscardPolicy());
        helpers.allowCoreThreadTimeOut(true);
    }

    int cores() {
        return cores;
    }

    /** Puts work on a queue that no other stream is using, or else shares one. Returns that queue. */
    WorkQueue place(StreamWorker stream, Work work, @Nullable WorkQueue usual) {
        synchronized (queues) {
            for (WorkQueue queue : queues) {
                if (queue.offer(stream, work)) {
                    return queue;
                }
            }
            WorkQueue chosen;
            if (queues.size() < MOST_STREAM_THREADS) {
                chosen = new WorkQueue(this);
                queues.add(chosen);
            } else {
                nextShared = (nextShared + 1) % MOST_STREAM_THREADS;
                chosen = usual != null ? usual : queues.get(nextShared);
            }
            chosen.add(stream, work);
            return chosen;
        }
    }

    void start(WorkQueue queue) {
        try {
            create("accelport-host-stream", queue).start();
        } catch (OutOfMemoryError e) {
            throw new DriverException("The host backend cannot start a thread for a stream: " + e.getMessage(), e);
        }
    }

    /** Returns the arrays of the calling thread, which must be one of these threads. */
    FloatScratch scratch() {
        FloatScratch own = scratch.get();
        if (own == null) {
            own = new FloatScratch();
            scratch.set(own);
        }
        return own;
    }

    /** Offers a task to a spare core. It may never run, so the caller must be able to do without. */
    void help(Runnable task) {
        helpers.execute(task);
    }

    /** Takes back the offers that no core has taken up, which would keep a later task's offers out of the queue. */
    void withdraw(Runnable task) {
        while (helpers.remove(task)) {
            // There is one for each spare core.
        }
    }

    @Override
    public Thread newThread(Runnable task) {
        return create("accelport-host-kernel", task);
    }

    /** Lets each thread end as soon as it has run what is queued. */
    void retire() {
        retired = true;
        synchronized (queues) {
            queues.forEach(WorkQueue::wake);
        }
        helpers.shutdown();
    }

    boolean isRetired() {
        return retired;
    }

    /** Waits for the threads to end, once they are all retired. */
    void join() {
        boolean interrupted = false;
        for (Thread thread : snapshot()) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized List<Thread> snapshot() {
        return List.copyOf(threads);
    }

    private synchronized Thread create(String name, Runnable task) {
        for (int i = threads.size() - 1; i >= 0; i--) {
            if (threads.get(i).getState() == Thread.State.TERMINATED) {
                threads.remove(i);
            }
        }
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        threads.add(thread);
        return thread;
    }
}
