package io.accelport.conformance.internal.rig;

/** The rule that is running cannot be checked on this backend or machine. That is neither a pass nor a failure. */
public final class Inapplicable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean onlyHere;

    /** Says that the backend lacks what the rule is about. */
    public Inapplicable(String reason) {
        this(reason, false);
    }

    private Inapplicable(String reason, boolean onlyHere) {
        super(reason);
        this.onlyHere = onlyHere;
    }

    /** Says that the rule holds for the backend, but that this machine or run cannot test it. */
    public static Inapplicable here(String reason) {
        return new Inapplicable(reason, true);
    }

    public boolean onlyHere() {
        return onlyHere;
    }
}
