package io.accelport.registry;

import io.accelport.spi.BackendInfo;
import java.util.Optional;

/**
 * A change in who serves a device type. It is immutable, and holds nothing of the plugin. Each event is also one line in
 * the log, under this interface's name.
 */
public interface BackendEvent {
    /** What happened. Later releases may add more. */
    enum Kind {
        /** The backend serves a type that had none. */
        ARRIVED,
        /** The backend took over its predecessor's live handles. */
        HANDED_OVER,
        /** The backend gets all new work, and its predecessor drains. */
        REPLACED,
        /** The backend could not be loaded, failed to open or failed its self-test, and nothing changed. */
        REFUSED,
        /** The backend has closed, or left without a successor. */
        DEPARTED,
        /**
         * The backend was removed without a successor, and stays open for its handles.
         *
         * @since 0.2
         */
        DRAINING
    }

    /** Returns what happened. */
    Kind kind();

    /** Returns the backend that it happened to. A refused plugin that never described itself has the type {@code unknown}. */
    BackendInfo backend();

    /** Returns the backend that served before a swap. */
    Optional<BackendInfo> predecessor();

    /** Returns a sentence about it for a log. */
    String description();
}
