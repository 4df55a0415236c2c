package io.accelport.registry.internal.discovery;

import io.accelport.spi.internal.Printable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads one jar, child first, so that a plugin can replace the version of itself on the class path. */
final class PluginLoader extends URLClassLoader {
    /** A plugin's own copy of these would not link with the core's, or would never be unloaded. */
    private static final List<String> SHARED =
            List.of("java.", "io.accelport.spi.", "io.accelport.plugin.support.", "com.sun.jna.", "org.slf4j.");

    static {
        registerAsParallelCapable();
    }

    PluginLoader(String name, Path jar, ClassLoader parent) {
        // Stack traces show the name.
        super(Printable.line(name), new URL[] {urlOf(jar)}, parent);
    }

    private static URL urlOf(Path jar) {
        try {
            return jar.toUri().toURL();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Pacing.restIfDue();
        for (String prefix : SHARED) {
            if (name.startsWith(prefix)) {
                return super.loadClass(name, resolve);
            }
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            try {
                return loaded != null ? loaded : findClass(name);
            } catch (ClassNotFoundException notOurs) {
                return getParent().loadClass(name);
            }
        }
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL own = findResource(name);
        return own != null ? own : super.getResource(name);
    }
}
