package io.accelport.plugin.host;

import io.accelport.spi.BackendProvider;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Loads a private copy of the plugin. Once sealed it refuses every class, as the loader of an updated bundle may. */
final class PluginLoader extends URLClassLoader {
    final Queue<String> requested = new ConcurrentLinkedQueue<>();
    final Queue<String> refused = new ConcurrentLinkedQueue<>();
    volatile boolean sealed;

    PluginLoader() {
        super(
                new URL[] {
                    HostProvider.class.getProtectionDomain().getCodeSource().getLocation()
                },
                PluginLoader.class.getClassLoader());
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
        if (!name.startsWith(HostProvider.class.getPackageName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }
}
