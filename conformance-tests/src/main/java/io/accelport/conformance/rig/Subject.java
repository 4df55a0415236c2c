package io.accelport.conformance.rig;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The plugin under test, and what all the rules of one run share. */
public final class Subject {
    private final BackendProvider provider;
    private final Map<String, String> options;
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
        String type = provider.info().type().name();
        return name -> Optional.ofNullable(options.get(name))
                .or(() -> Optional.ofNullable(System.getProperty("accelport." + type + "." + name)))
                .or(() -> Optional.ofNullable(System.getenv(("ACCELPORT_" + type + "_" + name)
                        .toUpperCase(Locale.ROOT)
                        .replaceAll("[.-]", "_"))));
    }
}
