package io.accelport.registry.internal.discovery;

import java.io.IOException;
import java.io.InputStream;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A plugin's private jar, which stays whatever becomes of the original. It is deleted with its last user: a provider
 * that was loaded from it, or a slot that keeps it for a rollback.
 */
public final class PluginCopy {
    private final Path file;
    private final String name;
    private final ClassLoader parent;
    private final AtomicInteger users = new AtomicInteger();

    /** Writes a jar. */
    public interface Content {
        void writeTo(Path file) throws IOException;
    }

    PluginCopy(Path file, String name, ClassLoader parent) {
        this.file = file;
        this.name = name;
        this.parent = parent;
    }

    /** Makes a copy, which the caller must {@link #load}. */
    public static PluginCopy of(String name, ClassLoader parent, Content content) throws IOException {
        return new PluginCopy(PrivateCopies.write("plugin.jar", content), name, parent);
    }

    /** Loads the providers with a new class loader, which goes when all are released. There is always at least one. */
    public List<ScanResult> load(String source) {
        PluginLoader loader = new PluginLoader(name, file, parent);
        retain();
        List<ScanResult> found = new ArrayList<>(ServiceScan.listedIn(
                loader.findResource(ServiceScan.serviceFile()), loader, source, type -> classFiles(type, loader)));
        if (found.isEmpty()) {
            found.add(ScanResult.broken(
                    name,
                    source,
                    name + " has no provider: it lists none in " + ServiceScan.serviceFile()
                            + ". A library that plugins share belongs in lib/."));
        }
        found.replaceAll(scanResult -> unlessTheApplications(scanResult, loader));
        AtomicInteger providers = new AtomicInteger(found.size());
        found.replaceAll(scanResult -> scanResult.from(this).releasing(() -> {
            if (providers.decrementAndGet() == 0) {
                PluginFolder.closeLoader(loader);
                release();
            }
        }));
        return found;
    }

    /** A jar that has lost its provider's class would pass for the release of that plugin on the class path. */
    private ScanResult unlessTheApplications(ScanResult found, PluginLoader loader) {
        Class<?> type = found.type();
        ClassLoader home = type == null ? loader : type.getClassLoader();
        return home == loader || home == parent || !(parent instanceof URLClassLoader)
                ? found
                : found.withProblem(LinkCheck.lacks(found.name()));
    }

    /** Where the parent has another release of the same plugin, its classes are no substitute for missing ones. */
    private Function<String, @Nullable InputStream> classFiles(Class<?> provider, PluginLoader loader) {
        String own = provider.getName().replace('.', '/') + ".class";
        boolean twin = loader.findResource(own) != null && parent.getResource(own) != null;
        return resource -> twin && loader.findResource(resource) == null ? null : loader.getResourceAsStream(resource);
    }

    public boolean hasSameBytesAs(PluginCopy other) {
        try {
            return Files.mismatch(file, other.file) < 0;
        } catch (IOException unreadable) {
            return false;
        }
    }

    public void retain() {
        users.incrementAndGet();
    }

    public void release() {
        if (users.decrementAndGet() == 0) {
            PrivateCopies.delete(file);
        }
    }
}
