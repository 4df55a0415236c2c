package io.accelport.osgi.internal.extender;

import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.registry.internal.table.Installed;
import io.accelport.registry.internal.table.Withdrawal;
import io.accelport.registry.internal.table.Withdrawal.Patience;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.internal.Printable;
import java.io.IOException;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.util.tracker.BundleTracker;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.LoggerFactory;

/**
 * Installs the providers that active bundles list in their service files, or register as services.
 *
 * <p>A provider that runs from a {@link BundleCopy} is <i>withdrawn</i> when its bundle stops: it serves on until it is
 * replaced. Any other is <i>retired</i>: the trackers hear of its departure synchronously, while its classes still load,
 * and do not return until its code is out of use.
 */
final class Extender implements AutoCloseable {
    private final BundleContext context;
    private final Accelport port;
    private final List<Plugin> plugins = new CopyOnWriteArrayList<>();
    private final BundleTracker<List<Plugin>> bundles;
    private final ServiceTracker<BackendProvider, List<Plugin>> services;
    private final SynchronousBundleListener aftermath = this::followWithdrawn;
    private volatile Duration drainTimeout;
    private volatile boolean closing;

    /** One provider. */
    private static final class Plugin {
        final long bundleId;
        final Installed installation;

        /** What a copy imports from; null for a provider that runs from its bundle's own class loader. */
        final @Nullable Set<BundleWiring> exporters;

        volatile boolean withdrawn;

        Plugin(long bundleId, Installed installation, @Nullable Set<BundleWiring> exporters) {
            this.bundleId = bundleId;
            this.installation = installation;
            this.exporters = exporters;
        }

        boolean isActive() {
            return installation.status().state() == BackendState.ACTIVE;
        }

        boolean importsFrom(Bundle bundle) {
            return exporters != null && exporters.stream().anyMatch(it -> bundle.equals(it.getBundle()));
        }
    }

    Extender(BundleContext context, Accelport port, Duration drainTimeout) {
        this.context = context;
        this.port = port;
        this.drainTimeout = drainTimeout;
        bundles = new BundleTracker<>(context, Bundle.ACTIVE, null) {
            @Override
            public @Nullable List<Plugin> addingBundle(Bundle bundle, @Nullable BundleEvent event) {
                return Pacing.call(() -> installListed(bundle));
            }

            @Override
            public void removedBundle(Bundle bundle, @Nullable BundleEvent event, List<Plugin> providers) {
                stopped(bundle, providers);
            }
        };
        services = new ServiceTracker<>(context, BackendProvider.class, null) {
            @Override
            public @Nullable List<Plugin> addingService(ServiceReference<BackendProvider> reference) {
                BackendProvider provider = context.getService(reference);
                Bundle bundle = reference.getBundle();
                return provider == null || bundle == null
                        ? null
                        : install(bundle, List.of(ScanResult.of(provider, sourceOf(bundle))), null);
            }

            @Override
            public void removedService(ServiceReference<BackendProvider> reference, List<Plugin> providers) {
                retire(providers);
                context.ungetService(reference);
            }
        };
    }

    void open() {
        context.addBundleListener(aftermath);
        bundles.open();
        services.open();
    }

    Duration drainTimeout() {
        return drainTimeout;
    }

    void setDrainTimeout(Duration timeout) {
        drainTimeout = timeout;
    }

    /** Returns the provider that serves a type, if it came from a bundle. */
    Optional<Installation> activeOf(String type) {
        return plugins.stream()
                .filter(Plugin::isActive)
                .<Installation>map(it -> it.installation)
                .filter(it -> it.status()
                        .info()
                        .filter(info -> info.type().name().equals(type))
                        .isPresent())
                .findFirst();
    }

    /** Returns the providers that a bundle has now. */
    List<BackendStatus> providersOf(long bundleId) {
        return select(it -> it.bundleId == bundleId && !it.withdrawn).stream()
                .map(it -> it.installation.status())
                .toList();
    }

    private List<Plugin> select(Predicate<Plugin> wanted) {
        plugins.removeIf(it -> it.installation.isReleased());
        return plugins.stream().filter(wanted).toList();
    }

    private List<Plugin> withdrawnFrom(Bundle bundle) {
        return select(it -> it.withdrawn && it.bundleId == bundle.getBundleId() && it.isActive());
    }

    private @Nullable List<Plugin> installListed(Bundle bundle) {
        BundleWiring wiring = bundle.adapt(BundleWiring.class);
        if (wiring == null || bundle.getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
            return null;
        }
        URL serviceFile = bundle.getEntry(ServiceScan.serviceFile());
        if (serviceFile == null) {
            return withdrawnFrom(bundle).isEmpty()
                    ? null
                    : installBroken(bundle, "It has no provider: it lacks " + ServiceScan.serviceFile() + ".");
        }
        String source = sourceOf(bundle);
        if (!BundleCopy.isPossible(wiring)) {
            return install(bundle, ServiceScan.listedIn(serviceFile, wiring.getClassLoader(), source), null);
        }
        try {
            return install(
                    bundle,
                    BundleCopy.of(wiring, nameOf(bundle)).load(source),
                    Set.copyOf(BundleCopy.importsOf(wiring).values()));
        } catch (IOException e) {
            return installBroken(bundle, "It cannot be copied to java.io.tmpdir: " + PluginFailures.describe(e));
        }
    }

    private List<Plugin> installBroken(Bundle bundle, String problem) {
        return install(bundle, List.of(ScanResult.broken(nameOf(bundle), sourceOf(bundle), problem)), null);
    }

    private List<Plugin> install(Bundle bundle, List<ScanResult> found, @Nullable Set<BundleWiring> exporters) {
        List<Plugin> installed = new ArrayList<>();
        for (ScanResult scanResult : found) {
            try {
                Installed installation = (Installed) port.install(scanResult.asProvider(), scanResult.source());
                installed.add(new Plugin(bundle.getBundleId(), installation, exporters));
            } catch (BackendGoneException closed) {
                LoggerFactory.getLogger(Extender.class)
                        .warn("Ignoring {}: Accelport has been closed", Printable.line(scanResult.source()));
            }
        }
        plugins.addAll(installed);
        return installed;
    }

    private static String nameOf(Bundle bundle) {
        return String.valueOf(bundle.getSymbolicName());
    }

    private static String sourceOf(Bundle bundle) {
        return "bundle " + nameOf(bundle) + " " + bundle.getVersion() + " [" + bundle.getBundleId() + "]";
    }

    /** OSGi sends the same event for a stop as for the start of an update, but an update leaves the bundle set to start. */
    private void stopped(Bundle bundle, List<Plugin> providers) {
        BundleStartLevel settings = bundle.adapt(BundleStartLevel.class);
        boolean comesBack = bundle.getState() != Bundle.UNINSTALLED && settings.isPersistentlyStarted();
        boolean ending = isEnding();
        Predicate<Plugin> canServeOn =
                it -> !ending && it.exporters != null && it.exporters.stream().allMatch(BundleWiring::isCurrent);
        retire(providers.stream().filter(canServeOn.negate()).toList());
        List<Plugin> staying = new ArrayList<>(withdrawnFrom(bundle));
        providers.stream().filter(canServeOn).forEach(staying::add);
        withdraw(staying, "Its bundle was stopped.", comesBack ? Patience.TIMED : Patience.STANDBY_FIRST);
    }

    private void followWithdrawn(BundleEvent event) {
        Bundle bundle = event.getBundle();
        int type = event.getType();
        if (type == BundleEvent.UPDATED) {
            withdraw(withdrawnFrom(bundle), "Its bundle was updated.", Patience.UNLIMITED);
        } else if (type == BundleEvent.UNINSTALLED) {
            withdraw(withdrawnFrom(bundle), "Its bundle was uninstalled.", Patience.STANDBY_FIRST);
        }
        // A copy cannot outlive the class loaders that it imports from.
        if ((type & (BundleEvent.STOPPING | BundleEvent.UPDATED | BundleEvent.UNINSTALLED | BundleEvent.UNRESOLVED))
                != 0) {
            retire(select(it -> it.withdrawn && it.importsFrom(bundle)));
        }
    }

    private void withdraw(List<Plugin> providers, String why, Patience patience) {
        for (Plugin provider : providers) {
            provider.withdrawn = true;
            provider.installation.withdraw(
                    new Withdrawal(why, patience, patience == Patience.UNLIMITED ? null : drainTimeout));
        }
    }

    /** A successor is expected unless everything is ending. */
    private void retire(List<Plugin> providers) {
        for (Plugin provider : providers) {
            if (isEnding()) {
                provider.installation.uninstall();
            } else {
                provider.installation.detach();
            }
        }
        plugins.removeAll(providers);
        long deadline = System.nanoTime() + drainTimeout.toNanos();
        providers.forEach(it -> it.installation.finishDrain(Duration.ofNanos(deadline - System.nanoTime())));
    }

    private boolean isEnding() {
        Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
        return closing || framework == null || framework.getState() == Bundle.STOPPING;
    }

    @Override
    public void close() {
        closing = true;
        context.removeBundleListener(aftermath);
        // Standbys go first, so that none is opened only to be closed.
        select(it -> !it.isActive()).forEach(it -> it.installation.uninstall());
        services.close();
        bundles.close();
        retire(select(it -> true));
    }
}
