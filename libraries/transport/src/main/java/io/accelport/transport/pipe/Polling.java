package io.accelport.transport.pipe;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets a thread that waits for a message read it too, so that no other thread wakes. The thread polls for a moment before it
 * sleeps. While that keeps paying, the wire is not asked to wake the event loop, since the next such thread is expected
 * soon; an alarm ends that if none comes. Where messages are rare, polling is only tried now and then.
 */
final class Polling {
    private static final int POLLS_BEFORE_YIELDING = 32;
    private static final int MISSES_BEFORE_RESTING = 4;
    private static final int WAITS_IN_A_REST = 16;

    private final Direction inbound;
    private final Alarm alarm;
    private final AtomicBoolean polling = new AtomicBoolean();
    private volatile boolean expectsJoiner;

    /** The polling thread's. It also counts the waits of a rest. */
    private int misses;

    Polling(Direction inbound, ScheduledExecutorService loop) {
        this.inbound = inbound;
        alarm = new Alarm(loop, this::expectNoJoiner);
    }

    void pollFor(Promise<?> request) {
        if (request.isDecided() || polling.getAndSet(true)) {
            return;
        }
        boolean paid = false;
        try {
            paid = (misses < MISSES_BEFORE_RESTING || misses % WAITS_IN_A_REST == 0) && poll(request);
            misses = paid ? 0 : Math.max(misses + 1, 0);
        } finally {
            expectsJoiner = paid;
            polling.set(false);
        }
        // Whatever went to sleep meanwhile relied on this thread.
        if (paid) {
            alarm.setIn(Alarm.SHORTEST_NANOS);
        } else {
            inbound.run();
        }
    }

    private boolean poll(Promise<?> request) {
        long start = System.nanoTime();
        for (int polls = 0; System.nanoTime() - start < Direction.SPIN_NANOS; polls++) {
            inbound.run();
            if (request.isDecided()) {
                return true;
            }
            if (polls >= POLLS_BEFORE_YIELDING) {
                Direction.yieldCore();
            }
        }
        return false;
    }

    void expectNoJoiner() {
        if (expectsJoiner) {
            expectsJoiner = false;
            inbound.run();
        }
    }

    /** Tells whether a polling thread or the alarm will run the direction again. */
    boolean isExpected() {
        return polling.get() || expectsJoiner;
    }

    void close() {
        alarm.cancel();
    }
}
