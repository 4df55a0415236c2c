package io.accelport.plugin.host;

import io.accelport.spi.DriverException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** One generation's threads. They are daemons, and take no class loader or thread-local from whoever starts them. */
final class Workers implements ThreadFactory {
    private final int cores = Runtime.getRuntime().availableProcessors();
    private final List<Thread> threads = new ArrayList<>();
    private final ThreadPoolExecutor helpers;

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

    void start(int device, StreamWorker worker) {
        try {
            create("accelport-host-" + device + "-stream", worker).start();
        } catch (OutOfMemoryError e) {
            throw new DriverException("host:" + device + " cannot start a thread for a stream: " + e.getMessage(), e);
        }
    }

    /** Offers a task to a spare core. It may never run, so the caller must be able to do without. */
    void help(Runnable task) {
        helpers.execute(task);
    }

    @Override
    public Thread newThread(Runnable task) {
        return create("accelport-host-kernel", task);
    }

    void retire() {
        helpers.shutdown();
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
