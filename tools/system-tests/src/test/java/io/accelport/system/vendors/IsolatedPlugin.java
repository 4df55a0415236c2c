package io.accelport.system.vendors;

import io.accelport.doubles.Vendor;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;

/** A class loader with its own copy of one plugin and of the plugin support, as a second web application would have. */
final class IsolatedPlugin extends URLClassLoader {
    IsolatedPlugin(Vendor vendor) throws IOException {
        super(new URL[0], IsolatedPlugin.class.getClassLoader());
        addURL(Jars.named("plugin-" + vendor.type()).toUri().toURL());
        addURL(Jars.named("plugin-support").toUri().toURL());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("io.accelport.plugin.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    /** Hides the parent's providers. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return findResources(name);
    }
}
