package io.accelport.examples.hotswap;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.accelport.osgi.EmbeddedFelix;
import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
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
    private final Path folder;
    private final Accelport port;
    private final EmbeddedFelix felix;
    private final BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();
    private @Nullable Bundle bundle;
    private int copies;

    Swapper(Mode mode, Path jar, Path scratch) throws IOException, BundleException {
        this.mode = mode;
        this.jar = jar;
        folder = Files.createDirectory(scratch.resolve("plugins"));
        if (mode == Mode.FOLDER) {
            dropIntoFolder();
        }
        port = Accelport.open(options -> options.onlyGivenProviders().watchPluginFolder(folder));
        felix = EmbeddedFelix.start(port, scratch.resolve("felix"));
        if (mode != Mode.FOLDER) {
            bundle = startCopy();
        }
        port.backends();
        port.onBackendEvent(events::add);
    }

    Accelport port() {
        return port;
    }

    /** Returns once a new generation has taken over. */
    void swap() throws IOException, BundleException, InterruptedException {
        Bundle old = bundle;
        if (old == null) {
            dropIntoFolder();
        } else if (mode == Mode.UPDATE) {
            old.update(Files.newInputStream(jar));
        } else {
            bundle = startCopy();
            old.uninstall();
        }
        BackendEvent event = events.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
        if (event == null || event.kind() != BackendEvent.Kind.HANDED_OVER) {
            throw new BackendUnavailableException(
                    "There was no handover: " + (event == null ? port.backends() : event.description()));
        }
    }

    private Bundle startCopy() throws IOException, BundleException {
        try (InputStream bytes = Files.newInputStream(jar)) {
            Bundle copy = felix.context().installBundle("plugin-" + ++copies, bytes);
            copy.start();
            return copy;
        }
    }

    private void dropIntoFolder() throws IOException {
        Files.move(Files.copy(jar, folder.resolve("plugin.part")), folder.resolve("plugin.jar"), ATOMIC_MOVE);
    }

    @Override
    public void close() {
        try (felix) {
            port.close();
        }
    }
}
