package io.accelport.vendortests;

import io.accelport.spi.BackendProvider;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;

/** Defines its own copy of a plugin, as a plugin folder does. */
final class PluginLoader extends URLClassLoader {
    private final String providerName;

    /** Also copies the jars that the further classes come from. */
    PluginLoader(BackendProvider provider, ClassLoader parent, Class<?>... further) {
        super(Arrays.stream(further).map(PluginLoader::home).toArray(URL[]::new), parent);
        addURL(home(provider.getClass()));
        providerName = provider.getClass().getName();
    }

    static URL home(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    BackendProvider provider() throws ReflectiveOperationException {
        return loadClass(providerName)
                .asSubclass(BackendProvider.class)
                .getConstructor()
                .newInstance();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            return findResource(name.replace('.', '/') + ".class") != null
                    ? findClass(name)
                    : super.loadClass(name, resolve);
        }
    }
}
