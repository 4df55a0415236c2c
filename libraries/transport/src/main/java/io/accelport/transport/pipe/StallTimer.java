package io.accelport.transport.pipe;

import io.netty.channel.EventLoop;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs an action if one wait lasts too long. Starting and stopping it is cheap, since it seldom reschedules. */
final class StallTimer {
    private final EventLoop loop;
    private final long limitNanos;
    private final Runnable expired;
    private boolean waiting;
    private long since;
    private @Nullable Future<?> check;

    StallTimer(EventLoop loop, long limitNanos, Runnable expired) {
        this.loop = loop;
        this.limitNanos = limitNanos;
        this.expired = expired;
    }

    /** Starts a wait, unless one is going on. */
    void start() {
        if (!waiting) {
            waiting = true;
            since = System.nanoTime();
            if (check == null) {
                check = loop.schedule(this::check, limitNanos, TimeUnit.NANOSECONDS);
            }
        }
    }

    void stop() {
        waiting = false;
    }

    void close() {
        stop();
        if (check != null) {
            check.cancel(false);
        }
    }

    private void check() {
        check = null;
        long left = limitNanos - (System.nanoTime() - since);
        if (waiting && left > 0) {
            check = loop.schedule(this::check, left, TimeUnit.NANOSECONDS);
        } else if (waiting) {
            expired.run();
        }
    }
}
