package io.accelport.transport.pipe;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread that waits for a message read it too, so that no other thread wakes. The thread polls a ring for a moment,
 * and then sleeps on the socket itself, for a few milliseconds at most. While that keeps paying, the event loop is not asked
 * to watch the socket, since the next such thread is expected soon; an alarm ends that if none comes.
 */
final class OwnWait {
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
    private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** Polling is wasted where messages are rare, or the peer needs this very core. It is then only tried now and then. */
    private static final int MISSES_BEFORE_RESTING = 4;

    private static final int WAITS_IN_A_REST = 64;

    private final Connection connection;
    private final Alarm alarm;
    private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    private volatile boolean sleeps;
    private volatile boolean expectsWaiter;

    // The waiter's alone.
    private int misses;
    private boolean starved;

    OwnWait(Connection connection, ScheduledExecutorService loop) {
        this.connection = connection;
        alarm = new Alarm(loop, this::expectNoWaiter);
    }

    /** Returns when the request is decided, or the rest of the wait is better left to the event loop. */
    void await(Promise<?> request, long mostNanos) {
        if (request.isDecided() || !waiter.compareAndSet(null, Thread.currentThread())) {
            return;
        }
        boolean paid = false;
        try {
            paid = poll(request) || sleep(request, Math.min(mostNanos, LONGEST_NANOS));
        } finally {
            sleeps = false;
            expectsWaiter = paid;
            waiter.set(null);
        }
        // Whatever went to sleep meanwhile relied on this thread.
        if (paid) {
            alarm.setIn(Alarm.SHORTEST_NANOS);
        } else {
            leaveToEventLoop();
        }
    }

    private boolean poll(Promise<?> request) {
        if (!connection.outbound.isInRing()) {
            return false;
        }
        if (misses < MISSES_BEFORE_RESTING || misses % WAITS_IN_A_REST == 0) {
            for (long start = System.nanoTime(); System.nanoTime() - start < POLL_NANOS; Thread.onSpinWait()) {
                connection.inbound.run();
                if (request.isDecided()) {
                    misses = 0;
                    return true;
                }
            }
        }
        misses = Math.max(misses + 1, 0);
        return false;
    }

    private boolean sleep(Promise<?> request, long nanos) {
        long end = System.nanoTime() + nanos;
        sleeps = true;
        starved = false;
        connection.inbound.run();
        while (starved && !request.isDecided()) {
            starved = false;
            if (!connection.socket.awaitReadableHere(end - System.nanoTime())) {
                break;
            }
        }
        return request.isDecided();
    }

    /** A request has been decided, and may be that of a thread which sleeps here. */
    void wake() {
        if (sleeps && waiter.get() != Thread.currentThread()) {
            connection.socket.wakeHere();
        }
    }

    /** For the inbound direction, when its wire has no more bytes. */
    void onStarved(Wire wire) {
        if (!isExpected()) {
            wire.awaitReadable();
        } else if (sleeps) {
            wire.announceWait();
            if (waiter.get() == Thread.currentThread()) {
                starved = true;
            }
        }
    }

    void expectNoWaiter() {
        if (expectsWaiter) {
            expectsWaiter = false;
            leaveToEventLoop();
        }
    }

    private void leaveToEventLoop() {
        if (!isExpected()) {
            connection.socket.awaitReadable();
            connection.inbound.run();
        }
    }

    /** Tells whether a waiting thread or the alarm will see to the socket. */
    boolean isExpected() {
        return waiter.get() != null || expectsWaiter;
    }

    void close() {
        alarm.cancel();
    }
}
