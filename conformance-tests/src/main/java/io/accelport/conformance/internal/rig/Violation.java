package io.accelport.conformance.internal.rig;

import org.jspecify.annotations.Nullable;

/** A plugin broke the rule that is running. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Violation(String expected, String seen) {
        this(expected, seen, null);
    }

    public Violation(String expected, String seen, @Nullable Throwable cause) {
        super("Expected " + expected + ", but " + seen + (seen.endsWith(".") ? "" : "."), cause);
    }

    private Violation(String message, Throwable cause) {
        super(message, cause);
    }

    /** Passes on the failure of a rule's second half, with the stack trace that it printed. */
    public static Violation inSecondProcess(String message, String trace) {
        return new Violation(message + " That was in the second process.", new Throwable(trace));
    }
}
