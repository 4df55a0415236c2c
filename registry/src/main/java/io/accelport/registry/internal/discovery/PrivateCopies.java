package io.accelport.registry.internal.discovery;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.slf4j.LoggerFactory;

/** Copies of jars that nobody else writes to. The JVM can crash if a jar changes while it is open. */
final class PrivateCopies {
    private PrivateCopies() {}

    /** Copies a jar to a file that only this user can read, and checks that the copy is a whole archive. */
    static Path take(Path jar) throws IOException {
        return write(jar.getFileName().toString(), copy -> {
            Files.copy(jar, copy, StandardCopyOption.REPLACE_EXISTING);
            verify(copy);
        });
    }

    static Path write(String name, PluginCopy.Content content) throws IOException {
        Path copy = Files.createTempDirectory("accelport-plugin-").resolve(name);
        try {
            content.writeTo(copy);
            return copy;
        } catch (IOException e) {
            delete(copy);
            throw e instanceof ZipException || e instanceof EOFException
                    ? new ZipException("it is truncated or is not a jar (" + e.getMessage() + ")")
                    : e;
        }
    }

    /** A file that is being overwritten in place can have a whole index and still be part old, part new. */
    private static void verify(Path copy) throws IOException {
        try (ZipFile archive = new ZipFile(copy.toFile())) {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                Pacing.restIfDue();
                try (CheckedInputStream bytes = new CheckedInputStream(archive.getInputStream(entry), new CRC32())) {
                    bytes.transferTo(OutputStream.nullOutputStream());
                    if (bytes.getChecksum().getValue() != entry.getCrc()) {
                        throw new ZipException("an entry's checksum is wrong");
                    }
                }
            }
        }
    }

    static void delete(Path copy) {
        try {
            Files.deleteIfExists(copy);
            Files.deleteIfExists(copy.getParent());
        } catch (IOException e) {
            LoggerFactory.getLogger(PrivateCopies.class)
                    .warn("Cannot delete a plugin's copy: {}", PluginFailures.describe(e));
        }
    }
}
