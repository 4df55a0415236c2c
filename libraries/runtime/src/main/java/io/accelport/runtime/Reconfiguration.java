package io.accelport.runtime;

import io.accelport.spi.DeviceType;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Accelport#reconfigure} can be told. Each value takes precedence over the one that Accelport was opened with.
 * It is for one thread, and has no effect once that call has returned.
 *
 * @since 0.2
 */
public final class Reconfiguration {
    final Map<DeviceType, Map<String, String>> backendOptions = new HashMap<>();

    @Nullable
    String settings;

    @Nullable
    Duration successorTimeout;

    @Nullable
    Duration openTimeout;

    Reconfiguration() {}

    /**
     * Applies allocator settings on top of the settings that Accelport was opened with, as {@link
     * io.accelport.allocator.Settings#change} would.
     */
    public Reconfiguration settings(String settings) {
        this.settings = Objects.requireNonNull(settings, "settings");
        return this;
    }

    /** Sets one of a plugin's options. A backend that is open is swapped for a new one of the same plugin. */
    public Reconfiguration backendOption(String type, String name, String value) {
        backendOptions
                .computeIfAbsent(DeviceType.of(type), absent -> new HashMap<>())
                .put(Objects.requireNonNull(name, "name"), Objects.requireNonNull(value, "value"));
        return this;
    }

    /** As {@link Options#successorTimeout}, for waits that begin from now on. */
    public Reconfiguration successorTimeout(Duration timeout) {
        successorTimeout = Options.checkSuccessorTimeout(timeout);
        return this;
    }

    /** As {@link Options#openTimeout}. */
    public Reconfiguration openTimeout(Duration timeout) {
        openTimeout = Options.checkOpenTimeout(timeout);
        return this;
    }

    Reconfiguration copy() {
        Reconfiguration copy = new Reconfiguration();
        backendOptions.forEach((type, options) -> copy.backendOptions.put(type, Map.copyOf(options)));
        copy.settings = settings;
        copy.successorTimeout = successorTimeout;
        copy.openTimeout = openTimeout;
        return copy;
    }
}
