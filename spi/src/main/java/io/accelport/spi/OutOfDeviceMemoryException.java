package io.accelport.spi;

import org.jspecify.annotations.Nullable;

/** There is not enough memory for a request. The device stays usable, and the request may be tried again. */
public final class OutOfDeviceMemoryException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Creates one whose message names the cause. */
    public OutOfDeviceMemoryException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public OutOfDeviceMemoryException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /** Creates one for a failed driver call. */
    public OutOfDeviceMemoryException(DriverError error) {
        super(error.toString(), error, null);
    }
}
