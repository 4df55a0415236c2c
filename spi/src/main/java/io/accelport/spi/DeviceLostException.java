package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** A device has failed for good. Every later use of it throws this again, with the first cause. */
public final class DeviceLostException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public DeviceLostException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public DeviceLostException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /** Creates one for a failed driver call. */
    public DeviceLostException(DriverError error) {
        super(error.toString(), error, null);
    }
}
