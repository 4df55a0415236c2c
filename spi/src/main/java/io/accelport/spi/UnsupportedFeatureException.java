package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** The backend cannot do what was asked. Nothing was changed. */
public final class UnsupportedFeatureException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public UnsupportedFeatureException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public UnsupportedFeatureException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /** Creates one for a failed driver call. */
    public UnsupportedFeatureException(DriverError error) {
        super(error.toString(), error, null);
    }
}
