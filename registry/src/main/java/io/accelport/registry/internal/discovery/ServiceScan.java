package io.accelport.registry.internal.discovery;

import io.accelport.spi.BackendProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs {@link ServiceLoader} to its end, whatever single providers do on the way. */
public final class ServiceScan {
    private static final String SERVICE_FILE = "META-INF/services/" + BackendProvider.class.getName();

    /** Ends a scan whose loader fails at the same spot again and again. */
    private static final int MOST_FAILURES = 1000;

    private final List<ScanResult> scanResults = new ArrayList<>();
    private final Set<Object> seen = new HashSet<>();

    private ServiceScan() {}

    /** Finds the providers that the loaders see on the class path and the module path, each one once. */
    public static List<ScanResult> visibleTo(List<ClassLoader> loaders) {
        ServiceScan scan = new ServiceScan();
        for (ClassLoader loader : loaders) {
            scan.run(new RecordingLoader(loader, loader, null), null);
        }
        return scan.scanResults;
    }

    /** Finds only the providers that one jar or bundle lists in its own service file, which may be absent. */
    public static List<ScanResult> listedIn(@Nullable URL serviceFile, ClassLoader loader, String source) {
        return listedIn(serviceFile, loader, source, type -> loader::getResourceAsStream);
    }

    /** The function says where to look for the class files that a provider refers to. */
    static List<ScanResult> listedIn(
            @Nullable URL serviceFile,
            ClassLoader loader,
            String source,
            Function<Class<?>, Function<String, @Nullable InputStream>> classFiles) {
        ServiceScan scan = new ServiceScan();
        if (serviceFile != null) {
            scan.run(new RecordingLoader(null, loader, serviceFile), source);
        }
        scan.scanResults.replaceAll(found -> {
            Class<?> type = found.type();
            return type == null ? found : found.withProblem(LinkCheck.problemOf(type, classFiles.apply(type)));
        });
        return scan.scanResults;
    }

    /** Returns the name of the resource that lists providers. */
    public static String serviceFile() {
        return SERVICE_FILE;
    }

    private void run(RecordingLoader recordingLoader, @Nullable String source) {
        Iterator<ServiceLoader.Provider<BackendProvider>> providers =
                ServiceLoader.load(BackendProvider.class, recordingLoader).stream()
                        .iterator();
        for (int failures = 0; failures < MOST_FAILURES; ) {
            recordingLoader.lastClass = null;
            try {
                if (!providers.hasNext()) {
                    return;
                }
                create(providers.next(), source);
            } catch (Throwable e) {
                failures++;
                String where = source != null ? source : recordingLoader.lastPlace;
                String name = recordingLoader.lastClass != null ? recordingLoader.lastClass : SERVICE_FILE;
                if (seen.add(List.of(name, where))) {
                    scanResults.add(ScanResult.broken(name, where, name + " cannot be loaded: " + explain(e)));
                }
            }
        }
    }

    private void create(ServiceLoader.Provider<BackendProvider> provider, @Nullable String source) {
        Class<?> type = provider.type();
        if (!seen.add(type)) {
            return;
        }
        ProviderInstance instance = new ProviderInstance(provider);
        if (source == null) {
            // The application's own providers are created on its thread, which may be initializing a class that they
            // use.
            instance.get();
        }
        scanResults.add(ScanResult.of(instance, source != null ? source : placeOf(type)));
    }

    static String explain(Throwable failure) {
        String text = PluginFailures.describe(failure).replace(BackendProvider.class.getName() + ": ", "");
        if (failure instanceof UnsupportedClassVersionError) {
            return text + ". Run a newer Java, or build the plugin with --release 17.";
        }
        if (failure instanceof NoClassDefFoundError) {
            return text + ". It needs a library that is not installed, or a newer Accelport.";
        }
        return text;
    }

    private static String placeOf(Class<?> type) {
        if (type.getModule().isNamed()) {
            return "module " + type.getModule().getName();
        }
        CodeSource code = type.getProtectionDomain().getCodeSource();
        return code == null || code.getLocation() == null ? "the class path" : placeOf(code.getLocation());
    }

    private static String placeOf(URL url) {
        String place = url.toString().replace("!/" + SERVICE_FILE, "").replace("/" + SERVICE_FILE, "");
        place = place.startsWith("jar:") ? place.substring("jar:".length()) : place;
        try {
            return Path.of(new URI(place)).toString();
        } catch (URISyntaxException | IllegalArgumentException | FileSystemNotFoundException notAFile) {
            return place;
        }
    }

    /** Watches what {@link ServiceLoader} asks for, because a linkage error does not say which provider it came from. */
    private static final class RecordingLoader extends ClassLoader {
        private final ClassLoader watched;
        private final @Nullable URL onlyFile;
        private @Nullable String lastClass;
        private String lastPlace = "the module path";

        /** Providers in modules are looked for along the parents, so a scan of one file has none. */
        RecordingLoader(@Nullable ClassLoader parent, ClassLoader watched, @Nullable URL onlyFile) {
            super(parent);
            this.watched = watched;
            this.onlyFile = onlyFile;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            lastClass = name;
            return watched.loadClass(name);
        }

        // ClassLoader's own signature is an Enumeration.
        @SuppressWarnings("JdkObsolete")
        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            Enumeration<URL> files =
                    onlyFile != null ? Collections.enumeration(List.of(onlyFile)) : watched.getResources(name);
            return new Enumeration<>() {
                @Override
                public boolean hasMoreElements() {
                    return files.hasMoreElements();
                }

                @Override
                public URL nextElement() {
                    URL file = files.nextElement();
                    lastPlace = placeOf(file);
                    lastClass = null;
                    return file;
                }
            };
        }
    }
}
