package io.accelport.cli.config;

import io.accelport.allocator.internal.settings.AllocatorSettings;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.JsonOption;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.spi.BackendProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Validates settings and shows the effective values. It asks providers for their keys, but loads no driver. */
@Command(name = "config", description = "Validate allocator settings, and show each effective value with its source.")
public final class ConfigCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final Set<String> warnings = new LinkedHashSet<>();

    @Parameters(
            paramLabel = "SETTINGS",
            description = {
                "Strings such as max_split_size_mb:128,expandable_segments:True. The first stands for settings in code,"
                        + " and each further one for a change at run time. With none, the environment's are shown."
            })
    private List<String> strings = new ArrayList<>();

    @Option(names = "--plugins", paramLabel = "DIR", description = "Also take the keys of the plugins in this folder.")
    private List<Path> pluginFolders = new ArrayList<>();

    @Mixin
    private JsonOption json = new JsonOption();

    public ConfigCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        AllocatorSettings settings = AllocatorSettings.load(
                nameOf(0), strings.isEmpty() ? null : strings.get(0), System.getProperties(), terminal.environment());
        List<PluginFolder> folders = new ArrayList<>();
        try {
            ServiceScan.visibleTo(List.of(getClass().getClassLoader()))
                    .forEach(scanResult -> admit(settings, scanResult));
            for (Path path : pluginFolders) {
                PluginFolder folder = new PluginFolder(path);
                folders.add(folder);
                folder.libraryProblems().forEach(scanResult -> admit(settings, scanResult));
                folder.jars().forEach(jar -> folder.load(jar).forEach(scanResult -> admit(settings, scanResult)));
            }
            settings.check();
            for (int i = 1; i < strings.size(); i++) {
                settings.change(nameOf(i), strings.get(i));
            }
        } finally {
            folders.forEach(PluginFolder::close);
        }
        warnings.addAll(settings.warnings());
        warnings.forEach(warning -> terminal.warn(Text.oneLine(warning)));
        ConfigReport report = new ConfigReport(settings, List.copyOf(warnings));
        if (json.wanted()) {
            terminal.printJson(report.toJson());
        } else {
            terminal.print(report.toTable());
        }
        return ExitStatus.SUCCESS;
    }

    private void admit(AllocatorSettings settings, ScanResult scanResult) {
        BackendProvider provider = scanResult.provider();
        String problem = scanResult.problem();
        try {
            if (provider != null) {
                settings.admit(provider.info().type(), provider.configHook());
                return;
            }
        } catch (RuntimeException | LinkageError e) {
            problem = e.getMessage() == null ? e.toString() : e.getMessage();
        }
        warnings.add("The keys of " + scanResult.name() + " are unknown: " + problem);
    }

    private static String nameOf(int index) {
        return "argument " + (index + 1);
    }
}
