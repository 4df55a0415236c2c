package io.accelport.allocator.internal.cache;

import org.jspecify.annotations.Nullable;

/** Lets a clean-up go on past failures, and throws the first at the end with the next few suppressed. */
final class Failures {
    private static final int MOST_SUPPRESSED = 8;

    private @Nullable RuntimeException first;

    /** Tells whether the step succeeded. */
    boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RuntimeException e) {
            if (first == null) {
                first = e;
            } else if (first != e && first.getSuppressed().length < MOST_SUPPRESSED) {
                first.addSuppressed(e);
            }
            return false;
        }
    }

    boolean isEmpty() {
        return first == null;
    }

    void throwIfAny() {
        if (first != null) {
            throw first;
        }
    }
}
