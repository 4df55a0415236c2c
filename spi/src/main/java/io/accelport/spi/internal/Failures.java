package io.accelport.spi.internal;

import org.jspecify.annotations.Nullable;

/** Lets a clean-up go on past failures, and keeps them all: the first, with each later one suppressed by it. */
public final class Failures {
    private @Nullable RuntimeException first;

    /** Runs a step, and tells whether it succeeded. */
    public boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RuntimeException e) {
            add(e);
            return false;
        }
    }

    public void add(RuntimeException failure) {
        if (first == null) {
            first = failure;
        } else if (first != failure) {
            first.addSuppressed(failure);
        }
    }

    public boolean isEmpty() {
        return first == null;
    }

    public void throwIfAny() {
        if (first != null) {
            throw first;
        }
    }
}
