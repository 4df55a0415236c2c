package io.accelport.osgi.internal.extender;

import io.accelport.registry.BackendState;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.util.tracker.BundleTracker;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.LoggerFactory;

/**
 * Installs the providers that active bundles list in their service files, or register as services. Both trackers hear of
 * a departure synchronously, while the plugin's classes still load, and do not return until its code is out of use.
 */
final class Extender implements AutoCloseable {
    private final BundleContext context;
    private final Accelport port;
    private final Duration drainTimeout;
    private final List<Installation> installed = new CopyOnWriteArrayList<>();
    private final BundleTracker<List<Installation>> bundles;
    private final ServiceTracker<BackendProvider, List<Installation>> services;
    private volatile boolean closing;

    Extender(BundleContext context, Accelport port, Duration drainTimeout) {
        this.context = context;
        this.port = port;
        this.drainTimeout = drainTimeout;
        bundles = new BundleTracker<>(context, Bundle.ACTIVE, null) {
            @Override
            public @Nullable List<Installation> addingBundle(Bundle bundle, @Nullable BundleEvent event) {
                return installListed(bundle);
            }

            @Override
            public void removedBundle(Bundle bundle, @Nullable BundleEvent event, List<Installation> providers) {
                retire(providers);
            }
        };
        services = new ServiceTracker<>(context, BackendProvider.class, null) {
            @Override
            public @Nullable List<Installation> addingService(ServiceReference<BackendProvider> reference) {
                BackendProvider provider = context.getService(reference);
                return provider == null ? null : install(List.of(provider), sourceOf(reference.getBundle()));
            }

            @Override
            public void removedService(ServiceReference<BackendProvider> reference, List<Installation> providers) {
                retire(providers);
                context.ungetService(reference);
            }
        };
    }

    void open() {
        bundles.open();
        services.open();
    }

    /** Returns the provider that serves a type, if it came from a bundle. */
    Optional<Installation> activeOf(String type) {
        return installed.stream()
                .filter(it -> it.status().state() == BackendState.ACTIVE)
                .filter(it -> it.status()
                        .info()
                        .filter(info -> info.type().name().equals(type))
                        .isPresent())
                .findFirst();
    }

    private @Nullable List<Installation> installListed(Bundle bundle) {
        BundleWiring wiring = bundle.adapt(BundleWiring.class);
        URL serviceFile =
                bundle.getBundleId() == Constants.SYSTEM_BUNDLE_ID ? null : bundle.getEntry(ServiceScan.serviceFile());
        if (wiring == null || serviceFile == null) {
            return null;
        }
        String source = sourceOf(bundle);
        List<ScanResult> scanResults = ServiceScan.listedIn(serviceFile, wiring.getClassLoader(), source);
        return install(scanResults.stream().map(ScanResult::asProvider).toList(), source);
    }

    private List<Installation> install(List<BackendProvider> providers, String source) {
        List<Installation> installations = new ArrayList<>();
        try {
            providers.forEach(provider -> installations.add(port.install(provider, source)));
        } catch (BackendGoneException closed) {
            LoggerFactory.getLogger(Extender.class).warn("Ignoring {}: Accelport has been closed", source);
        }
        for (Installation installation : installations) {
            if (installation.status().state() == BackendState.BROKEN) {
                LoggerFactory.getLogger(Extender.class).warn("{}", installation.status());
            }
        }
        installed.addAll(installations);
        return installations;
    }

    private static String sourceOf(@Nullable Bundle bundle) {
        return bundle == null
                ? "a service"
                : "bundle " + bundle.getSymbolicName() + " " + bundle.getVersion() + " [" + bundle.getBundleId() + "]";
    }

    /** A stop cannot be told from the first half of an update, so a successor is expected unless everything is ending. */
    private void retire(List<Installation> providers) {
        boolean ending = closing || frameworkIsStopping();
        for (Installation provider : providers) {
            if (ending) {
                provider.uninstall();
            } else {
                provider.detach();
            }
        }
        installed.removeAll(providers);
        long deadline = System.nanoTime() + drainTimeout.toNanos();
        for (Drain drain : port.drains()) {
            if (providers.stream().anyMatch(provider -> isBackendOf(drain, provider))) {
                finish(drain, Duration.ofNanos(deadline - System.nanoTime()));
            }
        }
    }

    private boolean frameworkIsStopping() {
        Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
        return framework == null || framework.getState() == Bundle.STOPPING;
    }

    // Two bundles of one plugin describe themselves alike, so only the object tells them apart.
    @SuppressWarnings("ReferenceEquality")
    private static boolean isBackendOf(Drain drain, Installation provider) {
        BackendInfo info = provider.status().info().orElse(null);
        return drain.backend() == info;
    }

    private static void finish(Drain drain, Duration timeout) {
        try {
            if (drain.await(timeout)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        LoggerFactory.getLogger(Extender.class)
                .warn("Revoking the handles of {}, whose bundle is stopping: {}", drain.backend(), drain.blockers());
        drain.revoke();
    }

    @Override
    public void close() {
        closing = true;
        // Standbys go first, so that none is opened only to be closed.
        installed.stream()
                .filter(it -> it.status().state() != BackendState.ACTIVE)
                .forEach(Installation::uninstall);
        services.close();
        bundles.close();
    }
}
