package io.accelport.osgi.internal.extender;

import java.io.IOException;
import java.util.Dictionary;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ConfigurationException;
import org.osgi.service.cm.ManagedService;
import org.slf4j.LoggerFactory;

/** The only class that needs Configuration Admin's package, whose import is optional. */
final class ManagedConfiguration implements ManagedService {
    private final Configurator configurator;

    private ManagedConfiguration(Configurator configurator) {
        this.configurator = configurator;
    }

    static ServiceRegistration<?> register(BundleContext context, Configurator configurator) {
        applyStored(context, configurator);
        return context.registerService(
                ManagedService.class,
                new ManagedConfiguration(configurator),
                FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_PID, Configurator.PID)));
    }

    /** Configuration Admin calls back on a thread of its own, by when an application could have opened a device. */
    private static void applyStored(BundleContext context, Configurator configurator) {
        ServiceReference<ConfigurationAdmin> reference = context.getServiceReference(ConfigurationAdmin.class);
        ConfigurationAdmin admin = reference == null ? null : context.getService(reference);
        if (admin == null) {
            return;
        }
        try {
            Configuration[] stored =
                    admin.listConfigurations("(" + Constants.SERVICE_PID + "=" + Configurator.PID + ")");
            if (stored != null) {
                // A refusal is reported when the same properties arrive in the callback.
                configurator.apply(stored[0].getProperties());
            }
        } catch (IOException | InvalidSyntaxException e) {
            LoggerFactory.getLogger(ManagedConfiguration.class).warn("Cannot read the stored configuration", e);
        } finally {
            context.ungetService(reference);
        }
    }

    @Override
    public void updated(@Nullable Dictionary<String, ?> properties) throws ConfigurationException {
        Optional<String> refusal = configurator.apply(properties);
        if (refusal.isPresent()) {
            throw new ConfigurationException(null, refusal.get());
        }
    }
}
