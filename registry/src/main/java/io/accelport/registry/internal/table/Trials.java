package io.accelport.registry.internal.table;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the trials of one device type, one at a time under its slot's lock, and lets other threads cancel them. */
final class Trials {
    /** A driver that no predecessor has started may take long over it, for each of its devices. */
    private static final int FIRST_OPEN_FACTOR = 6;

    private static final String CLOSING = "Accelport was closed.";

    private final RegistryOwner<?> owner;
    private volatile @Nullable Trial running;
    private volatile boolean swapping;
    private volatile boolean stopped;

    /** Why a candidate is being opened. */
    enum Purpose {
        /** A caller needs the type, and has nothing else to do meanwhile. */
        FIRST_USE,
        /** A plugin of a type that has no backend was installed. */
        ARRIVAL,
        SWAP,
        VERIFICATION
    }

    Trials(RegistryOwner<?> owner) {
        this.owner = owner;
    }

    /** Returns the backend, or null after telling why there is none. */
    @Nullable
    OpenBackend run(Candidate candidate, Purpose purpose, Trial trial, Consumer<Throwable> onFailure) {
        swapping = purpose == Purpose.SWAP;
        running = trial;
        Watchdog.Wait wait = owner.watchdog()
                .begin(Thread.currentThread(), () -> candidate.info() + " to open and pass its self-test");
        OpenBackend backend;
        try {
            if (stopped) {
                trial.cancel(CLOSING);
            }
            backend = trial.run(limitFor(purpose));
        } finally {
            running = null;
            wait.end();
        }
        if (backend == null) {
            onFailure.accept(trial.failure());
        }
        return backend;
    }

    private @Nullable Duration limitFor(Purpose purpose) {
        Duration timeout = owner.openTimeout();
        if (timeout == null || purpose == Purpose.FIRST_USE) {
            return null;
        }
        return purpose == Purpose.ARRIVAL ? timeout.multipliedBy(FIRST_OPEN_FACTOR) : timeout;
    }

    /** Tells whether a trial is running that no caller is waiting to use. */
    boolean isBusyInBackground() {
        Trial trial = running;
        return trial != null && trial.hasOwnThread();
    }

    /** Cancels the trial that is running, and tells whether that has stopped a swap. */
    boolean cancel(String why) {
        Trial trial = running;
        boolean swap = swapping;
        return trial != null && trial.hasOwnThread() && trial.cancel(why) && swap;
    }

    /** Cancels this trial and every later one. */
    void stop() {
        stopped = true;
        Trial trial = running;
        if (trial != null) {
            trial.cancel(CLOSING);
        }
    }

    boolean isStopped() {
        return stopped;
    }
}
