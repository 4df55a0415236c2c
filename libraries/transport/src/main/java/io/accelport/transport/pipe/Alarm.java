package io.accelport.transport.pipe;

import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action on an event loop after a while. Setting it while it is set changes nothing, which makes that cheap, so the
 * action finds out for itself whether its time has come. Any thread may call.
 */
final class Alarm {
    /** An event loop cannot wait for less. */
    static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final ScheduledExecutorService loop;
    private final Runnable action;
    private volatile @Nullable Future<?> pending;
    private boolean cancelled;

    Alarm(ScheduledExecutorService loop, Runnable action) {
        this.loop = loop;
        this.action = action;
    }

    void setIn(long nanos) {
        if (pending == null) {
            schedule(nanos);
        }
    }

    private synchronized void schedule(long nanos) {
        try {
            if (pending == null && !cancelled) {
                pending = loop.schedule(this::ring, nanos, TimeUnit.NANOSECONDS);
            }
        } catch (RejectedExecutionException loopHasEnded) {
            cancelled = true;
        }
    }

    private void ring() {
        synchronized (this) {
            pending = null;
        }
        action.run();
    }

    /** For good. */
    synchronized void cancel() {
        cancelled = true;
        Future<?> task = pending;
        if (task != null && !loop.isShutdown()) {
            task.cancel(false);
        }
    }
}
