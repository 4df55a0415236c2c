package io.accelport.micrometer;

import io.accelport.runtime.Accelport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Publishes the meters of one {@link Accelport}. Neither binding nor scraping loads a driver, calls one or opens a device.
 * A device's meters appear when its backend is first needed, and keep their names and totals through swaps.
 */
public final class AccelportMetrics implements MeterBinder, AutoCloseable {
    private final Accelport port;
    private final Tags tags;
    private final List<Binding> bindings = new ArrayList<>();

    /** Makes a binder with no tags of the caller's. */
    public AccelportMetrics(Accelport port) {
        this(port, Tags.empty());
    }

    /** Makes a binder that adds tags to each meter, which two instances in one registry need. */
    public AccelportMetrics(Accelport port, Iterable<Tag> tags) {
        this.port = Objects.requireNonNull(port, "port");
        this.tags = Tags.of(tags);
    }

    /** Registers the meters, now and as backends arrive. A registry that is bound already is left as it is. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        if (bindings.stream().noneMatch(binding -> binding.isFor(registry))) {
            bindings.add(Binding.start(port, registry, tags));
        }
    }

    /** Removes the meters from every registry. It does not close Accelport. */
    @Override
    public synchronized void close() {
        bindings.forEach(Binding::close);
        bindings.clear();
    }
}
