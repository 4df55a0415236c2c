package io.accelport.registry;

import io.accelport.spi.BackendInfo;
import java.util.Optional;

/** A change in who serves a device type. It is immutable, and holds nothing of the plugin. */
public interface BackendEvent {
    /** What happened. Later releases may add more. */
    enum Kind {
        /** The backend serves a type that had none. */
        ARRIVED,
        /** The backend took over its predecessor's live handles. */
        HANDED_OVER,
        /** The backend gets all new work, and its predecessor drains. */
        REPLACED,
        /** The backend failed to open or failed its self-test, and nothing changed. */
        REFUSED,
        /** The backend has closed, or left without a successor. */
        DEPARTED
    }

    /** Returns what happened. */
    Kind kind();

    /** Returns the backend that it happened to. */
    BackendInfo backend();

    /** Returns the backend that served before a swap. */
    Optional<BackendInfo> predecessor();

    /** Returns a sentence about it for a log. */
    String description();
}
