package io.accelport.conformance.internal.rig;

import org.jspecify.annotations.Nullable;

/** A plugin broke the rule that is running. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String program;

    public Violation(String expected, String seen) {
        this(expected, seen, null);
    }

    public Violation(String expected, String seen, @Nullable Throwable cause) {
        super("Expected " + expected + ", but " + seen + (seen.endsWith(".") ? "" : "."), cause);
        program = "";
    }

    private Violation(String message, @Nullable Throwable cause, String program) {
        super(message, cause);
        this.program = program;
    }

    /** Returns this violation with more to say, and with Java source that repeats it, which may be empty. */
    public Violation adding(String sentences, String source) {
        return new Violation(getMessage() + " " + sentences, getCause(), source);
    }

    public String program() {
        return program;
    }

    /** Passes on the failure of a rule's second half, with the stack trace that it printed. */
    public static Violation inSecondProcess(String message, String trace) {
        return new Violation(message + " That was in the second process.", new Throwable(trace), "");
    }
}
