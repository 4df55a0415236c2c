package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** The backend behind a handle was closed or revoked, or left without a successor. */
public final class BackendGoneException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public BackendGoneException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public BackendGoneException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }
}
