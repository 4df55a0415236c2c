package io.accelport.registry.internal.discovery;

import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.zip.ZipException;
import org.slf4j.LoggerFactory;

/** A folder of plugin jars, each with a class loader of its own under one that holds the jars in {@code lib/}. */
public final class PluginFolder implements AutoCloseable {
    private final Path folder;
    private final List<Path> libraryCopies = new ArrayList<>();
    private final List<ScanResult> libraryProblems = new ArrayList<>();
    private final URLClassLoader libraries;

    /** Reads {@code lib/} once. Throws {@link BadArgumentException} if the folder cannot be listed. */
    public PluginFolder(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new BadArgumentException("The plugin folder " + folder
                    + (Files.exists(folder) ? " is a file: name the folder that holds the jars." : " does not exist."));
        }
        this.folder = folder;
        List<URL> urls = new ArrayList<>();
        Path lib = folder.resolve("lib");
        for (Path jar : Files.isDirectory(lib) ? jarsIn(lib) : List.<Path>of()) {
            try {
                Path copy = PrivateCopies.take(jar);
                libraryCopies.add(copy);
                urls.add(copy.toUri().toURL());
            } catch (IOException e) {
                libraryProblems.add(unreadable(jar, e));
            }
        }
        libraries =
                new URLClassLoader("accelport-lib", urls.toArray(new URL[0]), BackendProvider.class.getClassLoader());
    }

    public Path path() {
        return folder;
    }

    /** Lists the plugin jars that are there now, by name. */
    public List<Path> jars() {
        return jarsIn(folder);
    }

    /** Reports the jars in {@code lib/} that could not be read. */
    public List<ScanResult> libraryProblems() {
        return List.copyOf(libraryProblems);
    }

    /** Loads a private copy of a jar, which goes when all its scan results are released. There is always at least one. */
    public List<ScanResult> load(Path jar) {
        try {
            return new PluginCopy(PrivateCopies.take(jar), jar.getFileName().toString(), libraries)
                    .load(jar.toString());
        } catch (IOException e) {
            return List.of(unreadable(jar, e));
        }
    }

    /** Releases {@code lib/}, once no plugin from this folder runs any more. */
    @Override
    public void close() {
        closeLoader(libraries);
        libraryCopies.forEach(PrivateCopies::delete);
    }

    static void closeLoader(URLClassLoader loader) {
        try {
            loader.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(PluginFolder.class).warn("Cannot close the loader of {}", loader.getName(), e);
        }
    }

    private static ScanResult unreadable(Path jar, IOException e) {
        return brokenJar(jar, " cannot be read: " + (e instanceof ZipException ? e.getMessage() : e) + ".");
    }

    private static ScanResult brokenJar(Path jar, String problem) {
        String name = jar.getFileName().toString();
        return ScanResult.broken(name, jar.toString(), name + problem);
    }

    private static List<Path> jarsIn(Path folder) {
        List<Path> jars = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                String name = entry.getFileName().toString().toLowerCase(Locale.ROOT);
                // Hidden files are editors' and copiers' leftovers, such as macOS's ._name.jar.
                if (name.endsWith(".jar") && !name.startsWith(".") && !Files.isDirectory(entry)) {
                    jars.add(entry);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            throw new BadArgumentException("The plugin folder " + folder + " cannot be listed: " + e, e);
        }
        jars.sort(null);
        return jars;
    }
}
