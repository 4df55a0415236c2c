package io.accelport.runtime;

import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.registry.internal.folder.FolderPlugins;
import io.accelport.registry.internal.folder.FolderWatcher;
import io.accelport.registry.internal.table.Registry;
import io.accelport.spi.BackendProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Feeds a registry from the places that the options name, and owns the plugin folders. */
final class Discovery implements AutoCloseable {
    private final List<PluginFolder> folders = new ArrayList<>();
    private final List<FolderPlugins> toWatch = new ArrayList<>();
    private final List<FolderWatcher> watchers = new ArrayList<>();

    /** Says where providers will be looked for, in a text that keeps no class loader alive. */
    static String describe(Options options) {
        List<String> places = new ArrayList<>();
        for (ClassLoader loader : loaders(options)) {
            places.add("the class loader " + (loader.getName() != null ? "'" + loader.getName() + "'" : loader));
        }
        for (Path folder : options.pluginFolders) {
            places.add("the plugin folder " + folder);
        }
        boolean noContext =
                options.searchesDefaultLoaders && Thread.currentThread().getContextClassLoader() == null;
        return (places.isEmpty() ? "no class loader or folder" : String.join(" and ", places))
                + (noContext ? " (the thread has no context class loader; pass one with Options.classLoader)" : "");
    }

    private static List<ClassLoader> loaders(Options options) {
        Set<ClassLoader> loaders = new LinkedHashSet<>(options.classLoaders);
        if (options.searchesDefaultLoaders) {
            loaders.add(Thread.currentThread().getContextClassLoader());
            loaders.add(Discovery.class.getClassLoader());
            loaders.remove(null);
        }
        return List.copyOf(loaders);
    }

    void run(Options options, Registry<?> registry) {
        for (BackendProvider provider : options.providers) {
            registry.add(ScanResult.of(provider, Registry.SOURCE_CODE));
        }
        for (ScanResult scanResult : ServiceScan.visibleTo(loaders(options))) {
            registry.add(scanResult);
        }
        for (Path path : options.pluginFolders) {
            PluginFolder folder = new PluginFolder(path);
            folders.add(folder);
            FolderPlugins plugins = new FolderPlugins(folder, registry);
            if (options.watchedFolders.contains(path)) {
                toWatch.add(plugins);
            }
        }
    }

    void startWatching() {
        for (FolderPlugins plugins : toWatch) {
            watchers.add(new FolderWatcher(plugins));
        }
    }

    /** To be called before the registry closes. */
    void stopWatching() {
        for (FolderWatcher watcher : watchers) {
            watcher.close();
        }
    }

    /** To be called after the registry has closed. */
    @Override
    public void close() {
        for (PluginFolder folder : folders) {
            folder.close();
        }
    }
}
