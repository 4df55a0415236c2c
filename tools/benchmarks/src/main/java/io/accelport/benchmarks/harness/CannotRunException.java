package io.accelport.benchmarks.harness;

import org.jspecify.annotations.Nullable;

/** A comparison lacks a tool, or one of its sides failed. The others still run. */
public final class CannotRunException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CannotRunException(String reason) {
        super(reason);
    }

    public CannotRunException(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
