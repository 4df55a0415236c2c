package io.accelport.conformance.internal.run;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The temporary folder of child JVMs, since one that crashes cannot tidy up. It also goes if this JVM is stopped. */
final class ScratchFolder implements AutoCloseable {
    private final Path path;
    private final Thread atShutdown = new Thread(this::delete, "conformance-scratch");

    ScratchFolder() {
        try {
            path = Files.createTempDirectory("accelport-conformance-");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot make a temporary folder: " + e.getMessage(), e);
        }
        Runtime.getRuntime().addShutdownHook(atShutdown);
    }

    String path() {
        return path.toString();
    }

    @Override
    public void close() {
        delete();
        try {
            Runtime.getRuntime().removeShutdownHook(atShutdown);
        } catch (IllegalStateException alreadyStopping) {
            // Then the hook has nothing left to do.
        }
    }

    private void delete() {
        try (Stream<Path> files = Files.walk(path)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException | UncheckedIOException e) {
            // A leftover temporary file is not worth a report.
        }
    }
}
