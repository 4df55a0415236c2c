package io.accelport.osgi.internal.extender;

import io.accelport.runtime.Accelport;
import java.time.Duration;
import java.util.ArrayList;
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
    private final ManagedConfiguration configuration;
    private final List<ServiceRegistration<?>> services = new ArrayList<>();

    /** Offers an application's own Accelport, which the application configures. */
    public Offering(BundleContext context, Accelport port) {
        this(context, port, false);
    }

    Offering(BundleContext context, Accelport port, boolean managed) {
        extender = new Extender(
                context, port, millisecondsOf(context, DRAIN_TIMEOUT).orElse(DEFAULT_DRAIN_TIMEOUT));
        Configurator configurator = new Configurator(port, extender);
        extender.open();
        configuration = new ManagedConfiguration(context, configurator);
        if (managed) {
            configuration.open();
        }
        services.add(context.registerService(Accelport.class, port, null));
        services.add(context.registerService(
                Commands.class,
                new Commands(port, extender, configurator),
                FrameworkUtil.asDictionary(Commands.SERVICE_PROPERTIES)));
    }

    /** Reads a framework property. */
    static Optional<Duration> millisecondsOf(BundleContext context, String key) {
        return Optional.ofNullable(context.getProperty(key))
                .filter(value -> !value.isBlank())
                .map(value -> Configurator.milliseconds(key, value));
    }

    /** Users of the service hear first, so that they can close their handles before the backends drain. */
    @Override
    public void close() {
        try (extender) {
            configuration.close();
            services.forEach(ServiceRegistration::unregister);
        }
    }
}
