package io.accelport.plugin.sim;

/** The simulated driver's error codes. */
final class Code {
    static final int INVALID_VALUE = 1;
    static final int OUT_OF_MEMORY = 2;
    static final int NOT_BOUND = 201;
    static final int ILLEGAL_ACCESS = 700;
    static final int INJECTED = 999;

    private Code() {}
}
