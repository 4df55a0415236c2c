package io.accelport.osgi;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The jars on the test's class path. */
final class Jars {
    private Jars() {}

    static Path named(String artifact) {
        Optional<Path> jar = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(path -> path.getFileName().toString().matches(artifact + "-\\d.*\\.jar"))
                .findFirst();
        assumeTrue(
                jar.isPresent() || System.getenv("CI") != null,
                "bundles are jars, which mvn verify builds and mvn test does not");
        return jar.orElseThrow();
    }

    /** Copies the host plugin, less the entries that match. */
    static Path hostPlugin(Path copy, String without) throws IOException {
        Files.copy(named("accelport-plugin-host"), copy);
        try (FileSystem zip = FileSystems.newFileSystem(copy);
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry :
                    entries.filter(it -> it.toString().matches(without)).toList()) {
                Files.delete(entry);
            }
        }
        return copy;
    }
}
