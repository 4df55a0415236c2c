package io.accelport.system.vendors;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The entries of this test's class path. A module of ours is a folder of classes there unless Maven has packaged it. */
final class Jars {
    private Jars() {}

    static List<Path> all() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.isEmpty())
                .map(Path::of)
                .toList();
    }

    /** Finds a module of ours by its folder, or a library by its artifact. */
    static Path named(String name) {
        return all().stream()
                .filter(entry -> nameOf(entry).equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " is not on the class path."));
    }

    /** The folder two levels up is the module's, as it is the artifact's in Maven's repository. */
    static String nameOf(Path entry) {
        return entry.getParent().getParent().getFileName().toString().replaceFirst("^accelport-", "");
    }

    static void copyInto(Path folder, List<String> names) throws IOException {
        Files.createDirectories(folder);
        for (String name : names) {
            Path entry = named(name);
            Path jar = folder.resolve(name + ".jar");
            if (!Files.isDirectory(entry)) {
                Files.copy(entry, jar);
            } else if (ToolProvider.findFirst("jar")
                            .orElseThrow()
                            .run(System.out, System.err, "-cf", jar.toString(), "-C", entry.toString(), ".")
                    != 0) {
                throw new IOException("Cannot pack " + entry + ".");
            }
        }
    }
}
