package io.accelport.cli.compile;

import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.OfflineCompiler;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the plugin that compiles for a type of backend. Those in the user's folders come first. */
record Compilers(Terminal terminal, List<Path> pluginFolders) {
    byte[] compile(String type, KernelImage image, String architecture) {
        List<PluginFolder> folders = new ArrayList<>();
        try {
            List<ScanResult> found = new ArrayList<>();
            for (Path path : pluginFolders) {
                PluginFolder folder = new PluginFolder(path);
                folders.add(folder);
                folder.jars().forEach(jar -> found.addAll(folder.load(jar)));
            }
            found.addAll(ServiceScan.visibleTo(List.of(getClass().getClassLoader())));
            if (provider(found, type) instanceof OfflineCompiler compiler) {
                return compiler.compile(options(type), image, architecture);
            }
            throw new BadInputException("the plugin for " + type + " cannot compile ahead of time.");
        } finally {
            folders.forEach(PluginFolder::close);
        }
    }

    private BackendProvider provider(List<ScanResult> found, String type) {
        Set<String> types = new TreeSet<>();
        for (ScanResult result : found) {
            BackendProvider provider = result.provider();
            try {
                if (provider == null) {
                    terminal.warn(Text.oneLine(result.name() + ": " + result.problem()));
                } else if (provider.info().type().name().equals(type)) {
                    return provider;
                } else {
                    types.add(provider.info().type().name());
                }
            } catch (RuntimeException | LinkageError e) {
                terminal.warn(Text.oneLine(result.name() + ": " + e));
            }
        }
        throw new BadInputException(
                "no plugin has the type '" + Text.oneLine(type) + "'. There are: " + String.join(", ", types) + ".");
    }

    private BackendContext options(String type) {
        return name -> {
            String key = "accelport." + type + "." + name;
            return Optional.ofNullable(System.getProperty(key))
                    .or(() -> Optional.ofNullable(
                            terminal.environment().get(key.replace('.', '_').toUpperCase(Locale.ROOT))));
        };
    }
}
