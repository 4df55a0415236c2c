package io.accelport.examples.hotswap;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.accelport.osgi.EmbeddedFelix;
import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/** The operator: replaces a plugin by a fresh copy of the same jar, in one of three ways. */
final class Swapper implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 60;

    enum Mode {
        /** Starts a second bundle, then uninstalls the first. */
        BESIDE,
        /** Calls {@link Bundle#update}. */
        UPDATE,
        /** Moves a new jar over the old one in a watched folder. */
        FOLDER
    }

    private final Mode mode;
    private final Path jar;
    private final Path brokenJar;
    private final Path folder;
    private final Accelport port;
    private final EmbeddedFelix felix;
    private final BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();
    private @Nullable Bundle bundle;
    private int copies;

    Swapper(Mode mode, Path jar, Path scratch) throws IOException, BundleException {
        this.mode = mode;
        this.jar = jar;
        brokenJar = withoutLargestClass(jar, scratch.resolve("broken.jar"));
        folder = Files.createDirectory(scratch.resolve("plugins"));
        if (mode == Mode.FOLDER) {
            dropIntoFolder(jar);
        }
        port = Accelport.open(options -> options.onlyGivenProviders().watchPluginFolder(folder));
        port.onBackendEvent(event -> {
            if (event.kind() != BackendEvent.Kind.ARRIVED) {
                events.add(event);
            }
        });
        felix = EmbeddedFelix.start(port, scratch.resolve("felix"));
        if (mode != Mode.FOLDER) {
            bundle = startCopy(jar);
        }
        port.backends();
    }

    Accelport port() {
        return port;
    }

    /** Returns once a new generation has taken over. */
    void swap() throws IOException, BundleException, InterruptedException {
        Bundle old = bundle;
        if (old == null) {
            dropIntoFolder(jar);
        } else if (mode == Mode.UPDATE) {
            old.update(Files.newInputStream(jar));
        } else {
            bundle = startCopy(jar);
            old.uninstall();
        }
        expect(BackendEvent.Kind.HANDED_OVER);
    }

    /** Offers a jar that lacks a class, and returns once it has been refused. */
    void swapToBrokenJar() throws IOException, BundleException, InterruptedException {
        if (bundle == null) {
            dropIntoFolder(brokenJar);
        } else if (mode == Mode.UPDATE) {
            bundle.update(Files.newInputStream(brokenJar));
        } else {
            startCopy(brokenJar).uninstall();
        }
        expect(BackendEvent.Kind.REFUSED);
    }

    private void expect(BackendEvent.Kind kind) throws InterruptedException {
        BackendEvent event = events.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
        if (event == null || event.kind() != kind) {
            throw new BackendUnavailableException(
                    "The swap did not end as " + kind + ": " + (event == null ? port.backends() : event.description()));
        }
    }

    private Bundle startCopy(Path source) throws IOException, BundleException {
        try (InputStream bytes = Files.newInputStream(source)) {
            Bundle copy = felix.context().installBundle("plugin-" + ++copies, bytes);
            copy.start();
            return copy;
        }
    }

    private void dropIntoFolder(Path source) throws IOException {
        Files.move(Files.copy(source, folder.resolve("plugin.part")), folder.resolve("plugin.jar"), ATOMIC_MOVE);
    }

    private static Path withoutLargestClass(Path jar, Path copy) throws IOException {
        try (ZipFile original = new ZipFile(jar.toFile());
                FileSystem zip = FileSystems.newFileSystem(Files.copy(jar, copy))) {
            Files.delete(zip.getPath(original.stream()
                    .filter(entry -> entry.getName().endsWith(".class"))
                    .max(Comparator.comparingLong(ZipEntry::getSize))
                    .orElseThrow()
                    .getName()));
        }
        return copy;
    }

    @Override
    public void close() {
        try (felix) {
            port.close();
        }
    }
}
