package io.accelport.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A backend cannot be used on this machine: its driver is missing or unusable, or it has no device. */
public final class BackendUnavailableException extends AccelportException {
    private static final long serialVersionUID = 1L;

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
}
