package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendEvent.Kind;
import io.accelport.registry.BackendState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFolderTest {
    @TempDir
    Path scratch;

    private final BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();
    private Path jar;
    private Accelport port;

    private byte[] plugin(String version) throws IOException {
        return Files.readAllBytes(new PluginClasses(scratch)
                .provider("Good", "SPI_VERSION, \"acme\").version(\"" + version + "\")", "")
                .jar(scratch.resolve(version + ".jar"), "acme.Good"));
    }

    private void serveVersionFive(Duration grace) throws IOException, InterruptedException {
        jar = Files.write(Files.createDirectory(scratch.resolve("plugins")).resolve("acme.jar"), plugin("5"));
        port = Accelport.open(options ->
                options.onlyGivenProviders().watchPluginFolder(jar.getParent()).successorTimeout(grace));
        port.onBackendEvent(events::add);
        port.backends();
        assertThat(events.take().kind()).isEqualTo(Kind.ARRIVED);
    }

    private void assertNextIsASwapTo(String version) throws InterruptedException {
        BackendEvent event = events.take();
        assertThat(event.kind()).isEqualTo(Kind.REPLACED);
        assertThat(event.backend().version()).isEqualTo(version);
        assertThat(events.take().kind()).isEqualTo(Kind.DEPARTED);
    }

    /** Only the test's time limit ends the wait. */
    private void awaitBroken(String name) {
        while (port.backends().stream().noneMatch(it -> it.name().equals(name) && it.state() == BackendState.BROKEN)) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    @AfterEach
    void close() {
        port.close();
    }

    @Test
    void aHalfWrittenJarIsReportedWhileTheOldOneServesAndSwapsOnceItIsWhole() throws Exception {
        serveVersionFive(Duration.ZERO);
        byte[] older = plugin("4");

        Files.write(jar, Arrays.copyOf(older, older.length / 2));
        awaitBroken("acme.jar");
        assertThat(port.device("acme").properties().name()).isEqualTo("5");

        Files.write(jar, older);
        assertNextIsASwapTo("4");
    }

    @Test
    void aJarWithAWholeIndexAndDamagedContentsIsRefused() throws Exception {
        serveVersionFive(Duration.ZERO);
        byte[] damaged = plugin("6");
        Arrays.fill(damaged, damaged.length / 2, damaged.length / 2 + 64, (byte) 0);

        Files.move(Files.write(scratch.resolve("next"), damaged), jar.resolveSibling("next.jar"));

        awaitBroken("next.jar");
        assertThat(port.device("acme").backend().version()).isEqualTo("5");
    }

    @Test
    void aNewJarOfAHigherVersionTakesOver() throws Exception {
        serveVersionFive(Duration.ZERO);
        Files.write(jar.resolveSibling("acme-6.jar"), plugin("6"));
        assertNextIsASwapTo("6");
    }

    @Test
    void aDeletedJarServesOnUntilASuccessorOfAnyNameAndVersionArrives() throws Exception {
        serveVersionFive(Duration.ofHours(1));
        Files.delete(jar);
        Files.write(jar.resolveSibling("marker.jar"), new byte[1]);
        awaitBroken("marker.jar");
        assertThat(port.device("acme").properties().name()).isEqualTo("5");

        Files.write(jar.resolveSibling("acme-3.jar"), plugin("3"));
        assertNextIsASwapTo("3");
    }

    @Test
    void aDeletedJarWithoutASuccessorDeparts() throws Exception {
        serveVersionFive(Duration.ZERO);
        Files.delete(jar);
        assertThat(events.take().kind()).isEqualTo(Kind.DEPARTED);
    }
}
