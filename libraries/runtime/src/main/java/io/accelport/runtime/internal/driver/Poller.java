package io.accelport.runtime.internal.driver;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Polls in the background for as long as there is something to wait for, less often the longer nothing happens. */
final class Poller {
    private static final long SHORTEST_PAUSE_NANOS = 10_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000;

    private final Callbacks callbacks;
    private final BooleanSupplier needed;
    private final BooleanSupplier poll;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile boolean woken;
    private volatile @Nullable Thread thread;

    /** The poll tells whether it made progress. */
    Poller(Callbacks callbacks, BooleanSupplier needed, BooleanSupplier poll) {
        this.callbacks = callbacks;
        this.needed = needed;
        this.poll = poll;
    }

    /** To be called after something to wait for was added. */
    void wake() {
        if (running.compareAndSet(false, true)) {
            callbacks.ownThreads().execute(this::run);
        } else {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        do {
            thread = Thread.currentThread();
            try {
                pollWhileNeeded();
            } finally {
                thread = null;
                running.set(false);
            }
        } while (needed.getAsBoolean() && running.compareAndSet(false, true));
    }

    private void pollWhileNeeded() {
        long pause = SHORTEST_PAUSE_NANOS;
        while (needed.getAsBoolean()) {
            if (poll.getAsBoolean() || woken) {
                woken = false;
                pause = SHORTEST_PAUSE_NANOS;
            } else {
                // An interrupt left on a pooled thread would turn the pause into a spin.
                Thread.interrupted();
                LockSupport.parkNanos(pause);
                pause = Math.min(LONGEST_PAUSE_NANOS, pause + pause / 2);
            }
        }
    }
}
