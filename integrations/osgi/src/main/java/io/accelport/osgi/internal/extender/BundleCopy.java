package io.accelport.osgi.internal.extender;

import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.PluginCopy;
import io.accelport.registry.internal.discovery.ServiceScan;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/**
 * Copies a bundle's class path into a private jar. A framework ends a bundle's class loader when it updates the bundle,
 * and a provider that runs from the copy can serve on until its successor has passed the self-test.
 */
final class BundleCopy {
    /** With any of these, other code may see the bundle's own classes, or the classes need the framework. */
    private static final List<String> TIES = List.of(
            Constants.BUNDLE_ACTIVATOR,
            Constants.EXPORT_PACKAGE,
            Constants.BUNDLE_NATIVECODE,
            Constants.DYNAMICIMPORT_PACKAGE,
            Constants.REQUIRE_BUNDLE,
            "Service-Component",
            "Bundle-Blueprint");

    private BundleCopy() {}

    static boolean isPossible(BundleWiring wiring) {
        Dictionary<String, String> headers = wiring.getBundle().getHeaders("");
        return TIES.stream().allMatch(header -> headers.get(header) == null)
                && importsOf(wiring).keySet().stream().noneMatch(name -> name.startsWith("org.osgi."));
    }

    /** Returns the exporter of each package that the bundle imports. */
    static Map<String, BundleWiring> importsOf(BundleWiring wiring) {
        Map<String, BundleWiring> exporters = new HashMap<>();
        for (BundleWire wire : wiring.getRequiredWires(PackageNamespace.PACKAGE_NAMESPACE)) {
            exporters.put(
                    String.valueOf(wire.getCapability().getAttributes().get(PackageNamespace.PACKAGE_NAMESPACE)),
                    wire.getProviderWiring());
        }
        return exporters;
    }

    static PluginCopy of(BundleWiring wiring, String name) throws IOException {
        Map<String, ClassLoader> imports = new HashMap<>();
        importsOf(wiring).forEach((packageName, exporter) -> imports.put(packageName, exporter.getClassLoader()));
        return PluginCopy.of(name, new Imports(imports), file -> write(wiring, file));
    }

    /** Equal bundles give equal bytes, which is how a restart is told from an update. */
    private static void write(BundleWiring wiring, Path file) throws IOException {
        TreeSet<String> names = new TreeSet<>(
                wiring.listResources("/", "*", BundleWiring.LISTRESOURCES_LOCAL | BundleWiring.LISTRESOURCES_RECURSE));
        names.add(ServiceScan.serviceFile());
        // The framework has judged the signature, which need not cover what fragments and inner jars add.
        names.removeIf(name -> name.endsWith("/") || name.matches("META-INF/[^/]*\\.(SF|RSA|DSA|EC)"));
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (String name : names) {
                Pacing.restIfDue();
                URL resource = name.equals(ServiceScan.serviceFile())
                        ? wiring.getBundle().getEntry(name)
                        : wiring.getClassLoader().getResource(name);
                if (resource != null) {
                    ZipEntry entry = new ZipEntry(name);
                    entry.setTime(0);
                    zip.putNextEntry(entry);
                    try (InputStream bytes = resource.openStream()) {
                        bytes.transferTo(zip);
                    }
                }
            }
        }
    }

    /** Sees what the bundle imported, and the JDK. */
    private static final class Imports extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final Map<String, ClassLoader> byPackage;

        Imports(Map<String, ClassLoader> byPackage) {
            super("accelport-imports", getPlatformClassLoader());
            this.byPackage = byPackage;
        }

        private @Nullable ClassLoader exporterOf(String name, char separator) {
            return byPackage.get(
                    name.substring(0, Math.max(0, name.lastIndexOf(separator))).replace(separator, '.'));
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            ClassLoader exporter = exporterOf(name, '.');
            return (exporter != null ? exporter : getParent()).loadClass(name);
        }

        @Override
        public @Nullable URL getResource(String name) {
            ClassLoader exporter = exporterOf(name, '/');
            return (exporter != null ? exporter : getParent()).getResource(name);
        }
    }
}
