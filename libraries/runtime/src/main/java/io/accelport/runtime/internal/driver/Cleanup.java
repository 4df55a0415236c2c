package io.accelport.runtime.internal.driver;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.internal.Failures;
import org.slf4j.LoggerFactory;

/** Runs every step of a clean-up, whatever the earlier ones throw, and logs all the failures at the end. */
public final class Cleanup implements AutoCloseable {
    private final Object subject;
    private final Failures failures = new Failures();

    public Cleanup(Object subject) {
        this.subject = subject;
    }

    /** Runs a step of closing a handle, for which a lost device or a closed backend is no failure: nothing is left to do. */
    public static void unlessGone(Runnable step) {
        try {
            step.run();
        } catch (DeviceLostException | BackendGoneException alreadyReported) {
            // Whatever remains is released when the backend closes.
        }
    }

    /** Tells whether the step succeeded. */
    public boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (DeviceLostException | BackendGoneException alreadyReported) {
            return false;
        } catch (RuntimeException e) {
            failures.add(e);
            return false;
        }
    }

    @Override
    public void close() {
        try {
            failures.throwIfAny();
        } catch (RuntimeException all) {
            LoggerFactory.getLogger(Cleanup.class).warn("Releasing {} failed in part", subject, all);
        }
    }
}
