package io.accelport.osgi;

import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.osgi.framework.Constants;
import org.slf4j.LoggerFactory;

/** The packages that an embedding application shares with its bundles, with the versions that their jars declare. */
final class SharedPackages {
    private static final String SPI = "io.accelport.spi";
    private static final Set<String> SHARED_BUNDLES = Set.of(
            SPI,
            "io.accelport.registry",
            "io.accelport.allocator",
            "io.accelport.runtime",
            "io.accelport.plugin.support",
            "com.sun.jna",
            "slf4j.api");

    private SharedPackages() {}

    static String exportsOf(ClassLoader application) {
        Map<String, String> exports = new TreeMap<>();
        try {
            for (URL url : Collections.list(application.getResources(JarFile.MANIFEST_NAME))) {
                try (InputStream in = url.openStream()) {
                    Attributes manifest = new Manifest(in).getMainAttributes();
                    String name = manifest.getValue(Constants.BUNDLE_SYMBOLICNAME);
                    if (name != null && SHARED_BUNDLES.contains(name)) {
                        exports.putIfAbsent(name, manifest.getValue(Constants.EXPORT_PACKAGE));
                    }
                } catch (IOException e) {
                    LoggerFactory.getLogger(SharedPackages.class).debug("Passing over the manifest {}", url, e);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!exports.containsKey(SPI)) {
            throw new BackendUnavailableException(
                    "The manifest of accelport-spi is missing, as happens when jars are merged "
                            + "into one. Keep Accelport's jars whole, or list the packages yourself in the property "
                            + Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA + ".");
        }
        return String.join(",", exports.values());
    }
}
