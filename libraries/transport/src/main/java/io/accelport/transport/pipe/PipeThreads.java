package io.accelport.transport.pipe;

import io.accelport.spi.internal.CoreThreads;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Event loops for the sockets, and a pool for all that may block. They are daemons, and start when first needed. */
final class PipeThreads {
    private static final int MOST_LOOPS = 4;
    private static final long IDLE_SECONDS = 5;

    final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> CoreThreads.create("accelport-pipe-worker", task),
            // Only once the loops have ended, so the caller is not one.
            (task, closed) -> task.run());

    final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            Math.min(MOST_LOOPS, Runtime.getRuntime().availableProcessors()),
            new DefaultThreadFactory("accelport-pipe-loop", true) {
                @Override
                protected Thread newThread(Runnable task, String name) {
                    return CoreThreads.create(() -> new LoopThread(task, name));
                }
            },
            NioIoHandler.newFactory());

    private static final class LoopThread extends FastThreadLocalThread {
        LoopThread(Runnable task, String name) {
            super(task, name);
        }
    }

    static boolean onEventLoop() {
        return Thread.currentThread() instanceof LoopThread;
    }

    /** A user's executor that has shut down must not leave a future incomplete. */
    static void runOnEither(Executor preferred, Executor otherwise, Runnable task) {
        try {
            preferred.execute(task);
        } catch (RejectedExecutionException e) {
            otherwise.execute(task);
        }
    }

    void shutDown() {
        loops.shutdownGracefully(0, IDLE_SECONDS, TimeUnit.SECONDS).addListener(ended -> pool.shutdown());
    }
}
