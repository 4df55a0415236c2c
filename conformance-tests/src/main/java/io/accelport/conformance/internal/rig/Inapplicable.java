package io.accelport.conformance.internal.rig;

/** The rule that is running cannot be checked on this backend or machine. That is neither a pass nor a failure. */
public final class Inapplicable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Inapplicable(String reason) {
        super(reason);
    }
}
