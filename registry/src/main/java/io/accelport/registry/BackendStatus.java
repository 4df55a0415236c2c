package io.accelport.registry;

import io.accelport.spi.BackendInfo;
import java.util.Optional;

/** One line of the discovery report. It is immutable, and holds nothing of the plugin. */
public interface BackendStatus {
    /** Returns the provider's name or, if it never gave one, the name of its class or its file. */
    String name();

    /** Returns what the provider says of itself, if it got that far. */
    Optional<BackendInfo> info();

    /** Returns where it came from: a file, a module, a bundle or code. */
    String source();

    /** Returns what became of it. */
    BackendState state();

    /** Returns why it is in that state and, where there is one, the remedy. */
    String reason();
}
