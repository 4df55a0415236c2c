package io.accelport.osgi.internal.extender;

import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Reconfiguration;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.internal.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Dictionary;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Applies the properties of a configuration, wholly or not at all. A key that is left out goes back to its default. */
final class Configurator {
    static final String PID = "io.accelport";

    private static final String SETTINGS = "settings";
    private static final String SUCCESSOR_TIMEOUT = "successor.timeout.ms";
    private static final String OPEN_TIMEOUT = "open.timeout.ms";
    private static final String DRAIN_TIMEOUT = "drain.timeout.ms";
    private static final String OPTION = "option.";

    /** What Configuration Admin, File Install and Karaf add to a configuration. */
    private static final String CONTAINERS_KEYS = "(service|felix|org\\.apache\\.karaf)\\..*|[.:].*";

    private final Accelport port;
    private final Extender extender;
    private final Duration defaultDrainTimeout;
    private volatile Map<String, String> inForce = Map.of();
    private volatile @Nullable String refusal;

    Configurator(Accelport port, Extender extender) {
        this.port = port;
        this.extender = extender;
        defaultDrainTimeout = extender.drainTimeout();
    }

    /** Returns why the configuration was refused, if it was. */
    synchronized Optional<String> apply(@Nullable Dictionary<?, ?> properties) {
        Map<String, String> wanted = new TreeMap<>();
        if (properties != null) {
            for (Object key : Collections.list(properties.keys())) {
                wanted.put(key.toString(), String.valueOf(properties.get(key)).strip());
            }
            wanted.keySet().removeIf(key -> key.matches(CONTAINERS_KEYS));
        }
        try {
            if (!wanted.equals(inForce)) {
                String drain = wanted.get(DRAIN_TIMEOUT);
                Duration drainTimeout = drain == null ? defaultDrainTimeout : milliseconds(DRAIN_TIMEOUT, drain);
                port.reconfigure(change -> wanted.forEach((key, value) -> set(change, key, value)));
                extender.setDrainTimeout(drainTimeout);
                inForce = wanted;
                LoggerFactory.getLogger(Configurator.class)
                        .info("The configuration {} is now {}", PID, Printable.line(wanted.toString()));
            }
            refusal = null;
        } catch (RuntimeException e) {
            refusal =
                    "The configuration " + PID + " was refused, and nothing has changed: " + PluginFailures.describe(e);
        }
        return Optional.ofNullable(refusal);
    }

    private static void set(Reconfiguration change, String key, String value) {
        switch (key) {
            case SETTINGS -> change.settings(value);
            case SUCCESSOR_TIMEOUT -> change.successorTimeout(milliseconds(key, value));
            case OPEN_TIMEOUT -> change.openTimeout(milliseconds(key, value));
            case DRAIN_TIMEOUT -> {}
            default -> {
                if (!key.matches("option\\.[^.]+\\..+")) {
                    throw new BadArgumentException("There is no key '" + key + "'. The keys are "
                            + String.join(", ", SETTINGS, SUCCESSOR_TIMEOUT, OPEN_TIMEOUT, DRAIN_TIMEOUT) + " and "
                            + OPTION + "TYPE.NAME.");
                }
                int dot = key.indexOf('.', OPTION.length());
                change.backendOption(key.substring(OPTION.length(), dot), key.substring(dot + 1), value);
            }
        }
    }

    static Duration milliseconds(String key, String value) {
        if (!value.strip().matches("\\d{1,8}")) {
            throw new BadArgumentException(key + " must be a whole number of milliseconds, but is '" + value + "'.");
        }
        return Duration.ofMillis(Long.parseLong(value.strip()));
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        inForce.forEach((key, value) -> lines.add(key + " = " + value));
        if (lines.isEmpty()) {
            lines.add("The configuration " + PID + " sets nothing.");
        }
        Optional.ofNullable(refusal).ifPresent(lines::add);
        lines.addAll(port.settings().warnings());
        return lines;
    }
}
