package io.accelport.osgi;

import io.accelport.osgi.internal.extender.Offering;
import io.accelport.runtime.Accelport;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;
import org.slf4j.LoggerFactory;

/**
 * An OSGi framework inside a plain application, whose bundles' providers come and go in the application's {@link
 * Accelport}. The bundles share the application's SPI, plugin-support, JNA and SLF4J. Any thread may call.
 */
public final class EmbeddedFelix implements AutoCloseable {
    private final Framework framework;
    private final Offering offering;
    private final AtomicBoolean closed = new AtomicBoolean();

    private EmbeddedFelix(Framework framework, Offering offering) {
        this.framework = framework;
        this.offering = offering;
    }

    /**
     * Starts a framework.
     *
     * @param storage a folder for the framework's copies of its bundles; those from an earlier run start again
     */
    public static EmbeddedFelix start(Accelport port, Path storage) throws BundleException {
        return start(port, storage, Map.of());
    }

    /** As {@link #start(Accelport, Path)}, with framework properties such as {@code accelport.drain.timeout.ms}. */
    public static EmbeddedFelix start(Accelport port, Path storage, Map<String, String> properties)
            throws BundleException {
        ClassLoader application = EmbeddedFelix.class.getClassLoader();
        Map<String, String> configuration = new HashMap<>(properties);
        configuration.put(Constants.FRAMEWORK_STORAGE, storage.toString());
        configuration.computeIfAbsent(
                Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, key -> SharedPackages.exportsOf(application));
        // A rebuilt plugin can be installed beside one of the same version.
        configuration.putIfAbsent(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
        // Felix's handlers replace the whole JVM's, which an embedded framework has no business doing.
        configuration.putIfAbsent("felix.service.urlhandlers", "false");
        // Otherwise a class that a bundle lacks is silently taken from the application.
        configuration.putIfAbsent("felix.bootdelegation.implicit", "false");
        Framework framework = ServiceLoader.load(FrameworkFactory.class, application)
                .findFirst()
                .orElseThrow()
                .newFramework(configuration);
        framework.start();
        try {
            return new EmbeddedFelix(framework, new Offering(framework.getBundleContext(), port));
        } catch (RuntimeException e) {
            stop(framework);
            throw e;
        }
    }

    /** Returns the framework's own context, for anything that OSGi can do. */
    public BundleContext context() {
        return framework.getBundleContext();
    }

    /** Installs a copy of a jar as a bundle and starts it. If that fails, nothing stays installed. */
    public Bundle install(Path jar) throws BundleException {
        String location = jar.toUri().toString();
        if (context().getBundle(location) != null) {
            throw new BundleException(
                    jar + " is installed already: update its bundle, or use another file name.",
                    BundleException.DUPLICATE_BUNDLE_ERROR);
        }
        Bundle bundle = context().installBundle(location);
        try {
            bundle.start();
            return bundle;
        } catch (BundleException e) {
            bundle.uninstall();
            throw e;
        }
    }

    /**
     * Removes the bundles' providers, revoking handles that are still open after the drain timeout, and stops the
     * framework. It does not close the {@link Accelport}.
     */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            try {
                if (framework.getState() == Bundle.ACTIVE) {
                    offering.close();
                }
            } finally {
                stop(framework);
            }
        }
    }

    private static void stop(Framework framework) {
        try {
            framework.stop();
            framework.waitForStop(0);
        } catch (BundleException e) {
            LoggerFactory.getLogger(EmbeddedFelix.class).warn("The OSGi framework did not stop", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
