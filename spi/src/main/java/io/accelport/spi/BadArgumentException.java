package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** An argument is wrong, or a handle is closed, foreign or out of bounds. Nothing was changed. */
public final class BadArgumentException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public BadArgumentException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public BadArgumentException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /** Creates one for a failed driver call. */
    public BadArgumentException(DriverError error) {
        super(error.toString(), error, null);
    }
}
