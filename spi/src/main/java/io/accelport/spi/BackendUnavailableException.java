package io.accelport.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A backend cannot be used on this machine: its driver is missing or unusable, or it has no device. */
public final class BackendUnavailableException extends AccelportException {
    private static final long serialVersionUID = 1L;

    /** Whether a driver said that it has no device. */
    private boolean noDevice;

    /** Creates one whose message gives the cause and the remedy. */
    public BackendUnavailableException(String message) {
        super(message, null, null);
    }

    /** Creates one from another failure, and keeps its driver error. */
    public BackendUnavailableException(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }

    /**
     * Creates one from its parts.
     *
     * @param reason a sentence that says what is wrong
     * @param tried the libraries or places that were tried, if any
     * @param remedy a sentence that says what to do
     */
    public BackendUnavailableException(String reason, List<String> tried, String remedy, @Nullable Throwable cause) {
        super(
                reason + (tried.isEmpty() ? "" : " Tried: " + String.join("; ", tried) + ".") + " " + remedy,
                null,
                cause);
    }

    /**
     * Marks the cause as a driver's word that it has no device, and returns this exception.
     *
     * @since 0.2
     */
    public BackendUnavailableException asAbsent() {
        noDevice = true;
        return this;
    }

    /**
     * Tells whether the machine merely lacks the driver or a device, which deserves no warning. That is so for an exception
     * without a cause, and after {@link #asAbsent}. A cause means that a driver is installed and does not work.
     *
     * @since 0.2
     */
    public boolean isAbsent() {
        return noDevice || getCause() == null;
    }
}
