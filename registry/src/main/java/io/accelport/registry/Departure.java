package io.accelport.registry;

import io.accelport.spi.BackendInfo;
import java.time.Duration;
import java.util.Optional;

/**
 * A backend that is on its way out of service, as it was at one moment. It is immutable, and holds nothing of the plugin.
 *
 * @since 0.2
 */
public interface Departure {
    /** How far the departure has got. Later releases may add more. */
    enum Phase {
        /** The plugin was removed or is being updated, and a successor can still adopt the backend's handles. */
        WAITING,
        /** The backend gets no new work, and closes with its last handle. */
        DRAINING,
        /** The backend has ended, and the handles that were open throw. */
        REVOKED
    }

    /** Returns the backend. */
    BackendInfo backend();

    /** Returns where its provider came from. */
    String source();

    /** Returns how far the departure has got. */
    Phase phase();

    /** Returns the time until the next phase begins, if a limit is running. */
    Optional<Duration> timeLeft();

    /** Returns a line that says all of this, and what happens next. */
    String description();
}
