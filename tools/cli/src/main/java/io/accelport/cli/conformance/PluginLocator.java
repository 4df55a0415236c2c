package io.accelport.cli.conformance;

import io.accelport.conformance.internal.run.ProviderLocator;
import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.BackendProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Finds a provider in a child JVM, given its class and, unless it is on the class path, its jar in a plugin folder. */
final class PluginLocator implements ProviderLocator {
    @Override
    public BackendProvider locate(List<String> arguments) throws ClassNotFoundException {
        String name = arguments.get(0);
        for (ScanResult scanResult :
                arguments.size() == 1 ? Providers.onClassPath() : inJar(Path.of(arguments.get(1)))) {
            BackendProvider provider = scanResult.provider();
            if (provider != null && scanResult.name().equals(name)) {
                return provider;
            }
        }
        throw new ClassNotFoundException(name + " can no longer be loaded");
    }

    /** The folder stays open until the child ends, and the parent then deletes the child's temporary files. */
    private static List<ScanResult> inJar(Path jar) {
        return new PluginFolder(Objects.requireNonNull(jar.getParent())).load(jar);
    }
}
