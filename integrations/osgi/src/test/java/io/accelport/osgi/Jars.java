package io.accelport.osgi;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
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

    static Path rewrite(Path jar, String entry, UnaryOperator<String> change) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Files.writeString(zip.getPath(entry), change.apply(Files.readString(zip.getPath(entry))));
        }
        return jar;
    }

    static Path withHeader(Path jar, String name, UnaryOperator<String> change) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Path file = zip.getPath(JarFile.MANIFEST_NAME);
            Manifest manifest = new Manifest(new ByteArrayInputStream(Files.readAllBytes(file)));
            manifest.getMainAttributes()
                    .putValue(name, change.apply(manifest.getMainAttributes().getValue(name)));
            try (OutputStream out = Files.newOutputStream(file)) {
                manifest.write(out);
            }
        }
        return jar;
    }
}
