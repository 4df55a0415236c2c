package io.accelport.allocator.internal.file;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file beside its place and then moves it there, so that a failure leaves the old file as it was. */
public final class WholeFile {
    /** What goes into the file. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private WholeFile() {}

    public static void write(Path file, Content content) throws IOException {
        boolean exists = Files.exists(file);
        if (exists && !Files.isRegularFile(file)) {
            // A pipe or a device must be written into, never replaced.
            stream(file, content);
            return;
        }
        Path target = exists ? file.toRealPath() : file;
        Path draft = target.resolveSibling(
                ".accelport-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        try {
            stream(draft, content, CREATE_NEW);
            Files.move(draft, target, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void stream(Path file, Content content, OpenOption... options) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file, options), 1 << 16)) {
            content.writeTo(out);
        }
    }
}
