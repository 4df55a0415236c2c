package io.accelport.cli.conformance;

import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendStatus;
import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.registry.internal.table.BackendGate;
import io.accelport.registry.internal.table.Candidate;
import io.accelport.registry.internal.table.GatedResources;
import io.accelport.registry.internal.table.Registry;
import io.accelport.registry.internal.table.RegistryOwner;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lists providers as the registry would rank them, and opens none: that is for a child JVM to risk. */
final class Providers {
    /** A provider, and what tells a {@link PluginLocator} where it is. That is empty for one that is broken. */
    record Found(BackendStatus status, List<String> locator) {
        boolean isBroken() {
            return locator.isEmpty();
        }

        Optional<String> type() {
            return status.info().map(info -> info.type().name());
        }
    }

    private Providers() {}

    /** Returns them by type, and then best first. */
    static List<Found> list(List<Path> pluginFolders) {
        List<PluginFolder> folders = new ArrayList<>();
        Map<Candidate, List<String>> locators = new HashMap<>();
        try (Registry<GatedResources> registry = new Registry<>(new NeverOpens(), "")) {
            for (ScanResult scanResult : onClassPath()) {
                locators.put(registry.add(scanResult), List.of(scanResult.name()));
            }
            for (Path path : pluginFolders) {
                PluginFolder folder = new PluginFolder(path);
                folders.add(folder);
                folder.libraryProblems().forEach(registry::add);
                for (Path jar : folder.jars()) {
                    for (ScanResult scanResult : folder.load(jar)) {
                        locators.put(
                                registry.add(scanResult),
                                List.of(scanResult.name(), jar.toAbsolutePath().toString()));
                    }
                }
            }
            return registry.candidates().stream()
                    .map(it -> new Found(it.status(), it.isUsable() ? locators.getOrDefault(it, List.of()) : List.of()))
                    .toList();
        } finally {
            folders.forEach(PluginFolder::close);
        }
    }

    static List<ScanResult> onClassPath() {
        return ServiceScan.visibleTo(List.of(Providers.class.getClassLoader()));
    }

    private static final class NeverOpens implements RegistryOwner<GatedResources> {
        @Override
        public GatedResources createResources(BackendGate gate) {
            throw new IllegalStateException("Listing providers must not open one.");
        }

        @Override
        public Optional<String> option(DeviceType type, String name) {
            return Optional.empty();
        }

        @Override
        public Optional<String> setting(DeviceType type, String key) {
            return Optional.empty();
        }

        /** A faulty hook is for the rules to name. */
        @Override
        public Runnable admit(DeviceType type, ConfigParserHook hook) {
            return () -> {};
        }

        @Override
        public Duration successorTimeout() {
            return Duration.ZERO;
        }

        @Override
        public void publish(BackendEvent event) {}
    }
}
