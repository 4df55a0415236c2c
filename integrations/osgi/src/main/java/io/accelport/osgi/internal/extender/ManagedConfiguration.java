package io.accelport.osgi.internal.extender;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Dictionary;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.LoggerFactory;

/**
 * Registers a managed service with whichever Configuration Admin is there. It goes by reflection, because an import would
 * make a refresh of Configuration Admin restart this bundle, and so end every live buffer.
 */
final class ManagedConfiguration implements AutoCloseable {
    private static final String PACKAGE = "org.osgi.service.cm.";

    private final BundleContext context;
    private final Configurator configurator;
    private final ServiceTracker<Object, ServiceRegistration<?>> admins;

    ManagedConfiguration(BundleContext context, Configurator configurator) {
        this.context = context;
        this.configurator = configurator;
        admins = new ServiceTracker<>(context, PACKAGE + "ConfigurationAdmin", null) {
            @Override
            public @Nullable ServiceRegistration<?> addingService(ServiceReference<Object> reference) {
                return registerWith(reference);
            }

            @Override
            public void removedService(ServiceReference<Object> reference, ServiceRegistration<?> registration) {
                registration.unregister();
            }
        };
    }

    void open() {
        admins.open(true);
    }

    @Override
    public void close() {
        admins.close();
    }

    private @Nullable ServiceRegistration<?> registerWith(ServiceReference<Object> reference) {
        Bundle provider = reference.getBundle();
        Object admin = context.getService(reference);
        try {
            if (provider == null || admin == null) {
                return null;
            }
            applyStored(provider, admin);
            Class<?> type = provider.loadClass(PACKAGE + "ManagedService");
            return context.registerService(
                    type.getName(),
                    Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, managedService(provider)),
                    FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_PID, Configurator.PID)));
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(ManagedConfiguration.class).warn("Cannot use Configuration Admin", e);
            return null;
        } finally {
            context.ungetService(reference);
        }
    }

    /** Configuration Admin calls back on a thread of its own, by when an application could have opened a device. */
    private void applyStored(Bundle provider, Object admin) throws ReflectiveOperationException {
        Object[] stored = (Object[]) provider.loadClass(PACKAGE + "ConfigurationAdmin")
                .getMethod("listConfigurations", String.class)
                .invoke(admin, "(" + Constants.SERVICE_PID + "=" + Configurator.PID + ")");
        if (stored != null) {
            // A refusal is reported when the same properties arrive in the callback.
            configurator.apply((Dictionary<?, ?>) provider.loadClass(PACKAGE + "Configuration")
                    .getMethod("getProperties")
                    .invoke(stored[0]));
        }
    }

    private InvocationHandler managedService(Bundle provider) {
        return (proxy, method, arguments) -> switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> Configurator.PID;
            default -> {
                Optional<String> refusal = configurator.apply((Dictionary<?, ?>) arguments[0]);
                if (refusal.isPresent()) {
                    throw (Exception) provider.loadClass(PACKAGE + "ConfigurationException")
                            .getConstructor(String.class, String.class)
                            .newInstance(null, refusal.get());
                }
                yield null;
            }
        };
    }
}
