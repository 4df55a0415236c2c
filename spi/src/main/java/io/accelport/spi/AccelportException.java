package io.accelport.spi;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Any failure that Accelport or a plugin reports; the subclass is its kind. A plugin throws these classes as they are,
 * since a subclass of its own would keep its class loader alive for as long as someone held the exception.
 */
public abstract class AccelportException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What the driver said, if a driver call failed. */
    private final @Nullable DriverError driverError;

    /** Without a driver error of its own, it takes that of its cause. */
    AccelportException(String message, @Nullable DriverError driverError, @Nullable Throwable cause) {
        super(message, cause);
        this.driverError =
                driverError == null && cause instanceof AccelportException earlier ? earlier.driverError : driverError;
    }

    /** Returns the device, the call and the vendor's code and text, if a driver call is behind this failure. */
    public final Optional<DriverError> driverError() {
        return Optional.ofNullable(driverError);
    }
}
