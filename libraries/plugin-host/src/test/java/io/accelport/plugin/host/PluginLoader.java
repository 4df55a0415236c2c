package io.accelport.plugin.host;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.spi.BackendProvider;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Loads a private copy of the plugin. Once sealed it refuses every class, as the loader of an updated bundle may. */
final class PluginLoader extends URLClassLoader {
    private static final String BOTH_PACKAGES = "io.accelport.plugin.";

    final Queue<String> requested = new ConcurrentLinkedQueue<>();
    final Queue<String> refused = new ConcurrentLinkedQueue<>();
    volatile boolean sealed;

    private final String ownPrefix;

    PluginLoader() {
        this(HostProvider.class.getPackageName(), home(HostProvider.class));
    }

    private PluginLoader(String ownPrefix, URL... homes) {
        super(homes, PluginLoader.class.getClassLoader());
        this.ownPrefix = ownPrefix;
    }

    static PluginLoader withOwnSupport() {
        return new PluginLoader(BOTH_PACKAGES, home(HostProvider.class), home(DriverLibrary.class));
    }

    static PluginLoader withoutSupport() {
        return new PluginLoader(BOTH_PACKAGES, home(HostProvider.class));
    }

    BackendProvider provider() throws ReflectiveOperationException {
        return loadClass(HostProvider.class.getName())
                .asSubclass(BackendProvider.class)
                .getConstructor()
                .newInstance();
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requested.add(name);
        if (sealed) {
            refused.add(name);
            throw new ClassNotFoundException(name);
        }
        if (!name.startsWith(ownPrefix)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    private static URL home(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
