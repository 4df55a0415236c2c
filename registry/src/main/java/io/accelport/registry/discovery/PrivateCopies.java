package io.accelport.registry.discovery;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.slf4j.LoggerFactory;

/** Copies of jars that nobody else writes to. The JVM can crash if a jar changes while it is open. */
final class PrivateCopies {
    private PrivateCopies() {}

    /** Copies a jar to a file that only this user can read, and checks that the copy is a whole archive. */
    static Path take(Path jar) throws IOException {
        Path folder = Files.createTempDirectory("accelport-plugin-");
        Path copy = folder.resolve(jar.getFileName().toString());
        try {
            Files.copy(jar, copy, StandardCopyOption.REPLACE_EXISTING);
            new ZipFile(copy.toFile()).close();
            return copy;
        } catch (IOException e) {
            delete(copy);
            throw e instanceof ZipException
                    ? new ZipException("it is truncated or is not a jar (" + e.getMessage() + ")")
                    : e;
        }
    }

    static void delete(Path copy) {
        try {
            Files.deleteIfExists(copy);
            Files.deleteIfExists(copy.getParent());
        } catch (IOException e) {
            LoggerFactory.getLogger(PrivateCopies.class).warn("Cannot delete the plugin copy {}", copy, e);
        }
    }
}
