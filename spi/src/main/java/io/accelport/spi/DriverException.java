package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** A driver, or work that it ran, failed in a way that no other kind describes. The device may still be usable. */
public class DriverException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public DriverException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public DriverException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /** Creates one for a failed driver call. */
    public DriverException(DriverError error) {
        super(error.toString(), error, null);
    }
}
