package io.accelport.conformance.internal.rig;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The plugin under test, and what all the rules of one run share. */
public final class Subject {
    private final BackendProvider provider;
    private final Map<String, String> options;
    private final Map<String, String> optionsUsed = new ConcurrentHashMap<>();
    private final Limits limits;
    private final Partners partners;
    private final Lag lag;

    public Subject(BackendProvider provider, Map<String, String> options, Limits limits, Partners partners) {
        this.provider = provider;
        this.options = Map.copyOf(options);
        this.limits = limits;
        this.partners = partners;
        this.lag = new Lag(limits.lag());
    }

    public BackendProvider provider() {
        return provider;
    }

    public Map<String, String> options() {
        return options;
    }

    public Limits limits() {
        return limits;
    }

    Partners partners() {
        return partners;
    }

    Lag lag() {
        return lag;
    }

    /** Returns a context that finds options where the registry would. */
    public BackendContext context() {
        String prefix = "accelport." + provider.info().type() + ".";
        return name -> {
            Optional<String> value = Optional.ofNullable(options.get(name))
                    .or(() -> tidied(System.getProperty(prefix + name)))
                    .or(() -> tidied(
                            System.getenv((prefix + name).replace('.', '_').toUpperCase(Locale.ROOT))));
            value.ifPresent(found -> optionsUsed.put(name, found));
            return value;
        };
    }

    /** Returns the options that the plugin has asked for and got, wherever they came from. */
    public Map<String, String> optionsUsed() {
        return Map.copyOf(optionsUsed);
    }

    /** Drops the spaces and quotes that shells and environment files leave around a value. A blank one is not set. */
    private static Optional<String> tidied(@Nullable String value) {
        return Optional.ofNullable(value)
                .map(text -> text.strip().replaceFirst("(?s)^([\"'])(.*)\\1$", "$2"))
                .filter(text -> !text.isEmpty());
    }
}
