package io.accelport.registry.internal.discovery;

import io.accelport.spi.BackendProvider;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A provider that is created when first asked for, so that the asker can limit the time that its constructor takes. */
final class ProviderInstance {
    private final Class<?> type;
    private volatile ServiceLoader.@Nullable Provider<BackendProvider> factory;
    private @Nullable BackendProvider provider;
    private String problem = "";

    ProviderInstance(BackendProvider provider) {
        type = provider.getClass();
        this.provider = provider;
    }

    ProviderInstance(ServiceLoader.Provider<BackendProvider> factory) {
        type = factory.type();
        this.factory = factory;
    }

    Class<?> type() {
        return type;
    }

    boolean isCreated() {
        return factory == null;
    }

    /** Returns null if there is a {@link #problem}. */
    synchronized @Nullable BackendProvider get() {
        ServiceLoader.Provider<BackendProvider> pending = factory;
        if (pending != null) {
            try {
                provider = pending.get();
            } catch (Throwable e) {
                problem = type.getName() + " cannot be created: "
                        + ServiceScan.explain(e.getCause() != null ? e.getCause() : e);
            }
            factory = null;
        }
        return provider;
    }

    synchronized String problem() {
        return get() == null ? problem : "";
    }
}
