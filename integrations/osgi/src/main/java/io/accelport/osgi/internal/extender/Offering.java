package io.accelport.osgi.internal.extender;

import io.accelport.runtime.Accelport;
import io.accelport.spi.BadArgumentException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** One Accelport's presence in a framework: the extender, the service and the shell commands. */
public final class Offering implements AutoCloseable {
    private static final String DRAIN_TIMEOUT = "accelport.drain.timeout.ms";
    private static final Duration DEFAULT_DRAIN_TIMEOUT = Duration.ofSeconds(10);

    private final Extender extender;
    private final List<ServiceRegistration<?>> services;

    public Offering(BundleContext context, Accelport port) {
        Duration drainTimeout = millisecondsOf(context, DRAIN_TIMEOUT).orElse(DEFAULT_DRAIN_TIMEOUT);
        extender = new Extender(context, port, drainTimeout);
        extender.open();
        services = List.of(
                context.registerService(Accelport.class, port, null),
                context.registerService(
                        Commands.class,
                        new Commands(port, extender, drainTimeout),
                        FrameworkUtil.asDictionary(Commands.SERVICE_PROPERTIES)));
    }

    /** Reads a framework property. */
    static Optional<Duration> millisecondsOf(BundleContext context, String key) {
        String value = context.getProperty(key);
        if (value == null || value.isBlank()) {
            return Optional.empty();
        }
        if (!value.strip().matches("\\d{1,8}")) {
            throw new BadArgumentException(key + " must be a whole number of milliseconds, but is '" + value + "'.");
        }
        return Optional.of(Duration.ofMillis(Long.parseLong(value.strip())));
    }

    /** Users of the service hear first, so that they can close their handles before the backends drain. */
    @Override
    public void close() {
        try (extender) {
            services.forEach(ServiceRegistration::unregister);
        }
    }
}
