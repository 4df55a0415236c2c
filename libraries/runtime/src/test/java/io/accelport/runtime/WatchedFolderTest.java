package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendEvent.Kind;
import io.accelport.registry.BackendState;
import io.accelport.spi.DeviceType;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    private void awaitBroken(String name) throws InterruptedException {
        BackendEvent event = events.take();
        assertThat(event.kind()).isEqualTo(Kind.REFUSED);
        assertThat(event.backend().name()).isEqualTo(name);
        while (port.backends().stream().noneMatch(it -> it.name().equals(name) && it.state() == BackendState.BROKEN)) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** In one step, so that a slow machine does not see one more broken jar. */
    private void put(Path target, byte[] bytes) throws IOException {
        Files.move(Files.write(scratch.resolve("part"), bytes), target, StandardCopyOption.ATOMIC_MOVE);
    }

    @AfterEach
    void close() {
        port.close();
    }

    @Test
    void aHalfWrittenJarIsReportedWhileTheOldOneServesAndSwapsOnceItIsWhole() throws Exception {
        serveVersionFive(Duration.ZERO);
        byte[] older = plugin("4");

        put(jar, Arrays.copyOf(older, older.length / 2));
        awaitBroken("acme.jar");
        assertThat(port.device("acme").properties().name()).isEqualTo("5");

        put(jar, older);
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
        put(jar.resolveSibling("acme-6.jar"), plugin("6"));
        assertNextIsASwapTo("6");
    }

    @Test
    void aDeletedJarServesOnUntilASuccessorOfAnyNameAndVersionArrives() throws Exception {
        serveVersionFive(Duration.ofHours(1));
        Files.delete(jar);
        put(jar.resolveSibling("marker.jar"), new byte[1]);
        awaitBroken("marker.jar");
        assertThat(port.device("acme").properties().name()).isEqualTo("5");

        put(jar.resolveSibling("acme-3.jar"), plugin("3"));
        assertNextIsASwapTo("3");
    }

    @Test
    void aDeletedJarWithoutASuccessorDeparts() throws Exception {
        serveVersionFive(Duration.ZERO);
        Files.delete(jar);
        assertThat(events.take().kind()).isEqualTo(Kind.DEPARTED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "new AssertionError(\"oops\")",
                "new java.io.IOException(\"oops\")",
                "new StackOverflowError(\"oops\")"
            })
    void whateverAProviderThrowsIsReportedAndTheNextJarIsSwappedIn(String thrown) throws Exception {
        serveVersionFive(Duration.ZERO);
        String sneaky = "static <T extends Throwable> String fail(Throwable t) throws T { throw (T) t; }";
        Path bad = new PluginClasses(scratch)
                .provider("Bad", "SPI_VERSION, Bad.<RuntimeException>fail(" + thrown + "))", sneaky)
                .jar(scratch.resolve("bad.jar"), "acme.Bad");

        put(jar, Files.readAllBytes(bad));
        awaitBroken("acme.Bad");
        assertThat(port.backends()).anyMatch(it -> it.reason().contains("oops"));

        put(jar, plugin("6"));
        assertNextIsASwapTo("6");
    }

    /** The plugin hangs at the place, or else in {@code info()}, until the scratch folder is deleted. */
    private byte[] stuckPlugin(String place) throws IOException {
        String hang = """
                static String hang() {
                    var file = new java.io.File(java.net.URI.create("MARKER"));
                    file.mkdir();
                    while (file.exists()) {
                        Thread.interrupted();
                        java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                    }
                    return "acme";
                }
                """.replace("MARKER", scratch.resolve("stuck").toUri().toString());
        return Files.readAllBytes(new PluginClasses(scratch)
                .provider("Stuck", place.isEmpty() ? "SPI_VERSION, hang())" : "SPI_VERSION, \"acme\")", hang + place)
                .jar(scratch.resolve("stuck.jar"), "acme.Stuck"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "static { hang(); }",
                "public Stuck() { hang(); }",
                "",
                "public ConfigParserHook configHook() { hang(); return null; }"
            })
    void aProviderThatIsStuckBeforeItOpensTimesOutAndTheNextJarIsSwappedIn(String place) throws Exception {
        serveVersionFive(Duration.ZERO);
        port.reconfigure(change -> change.openTimeout(Duration.ofMillis(100)));

        put(jar, stuckPlugin(place));

        awaitBroken("acme.Stuck");
        assertThat(port.backends()).anyMatch(it -> it.reason().contains("did not describe itself within 0.1 s"));
        assertThat(port.device("acme").backend().version()).isEqualTo("5");
        port.reconfigure(change -> change.openTimeout(Duration.ofHours(1)));
        put(jar, plugin("6"));
        assertNextIsASwapTo("6");
    }

    @Test
    void closingDoesNotWaitForAProviderThatIsStuckInItsConstructor() throws Exception {
        serveVersionFive(Duration.ZERO);
        port.reconfigure(change -> change.openTimeout(Duration.ofHours(1)));
        put(jar, stuckPlugin("public Stuck() { hang(); }"));
        while (!Files.exists(scratch.resolve("stuck"))) {
            LockSupport.parkNanos(1_000_000);
        }

        port.close();

        assertThat(events.take().kind()).isEqualTo(Kind.DEPARTED);
    }

    @Test
    void aJarThatLacksAClassOfARarePathIsRefused() throws Exception {
        serveVersionFive(Duration.ZERO);
        Path next = new PluginClasses(scratch)
                .provider("Good", "SPI_VERSION, \"acme\").version(\"6\")", "Object rarely() { return new Rare(); }")
                .file("Rare", "package acme; class Rare {}")
                .jar(scratch.resolve("6.jar"), "acme.Good");
        try (FileSystem zip = FileSystems.newFileSystem(next)) {
            Files.delete(zip.getPath("acme/Rare.class"));
        }

        put(jar, Files.readAllBytes(next));

        assertThat(events.take().description()).contains("refused", "lacks its class acme.Rare");
        assertThat(port.device("acme").backend().version()).isEqualTo("5");
    }

    @Test
    void aClassThatIsNamedButNeverUsedMayBeLeftOut() throws Exception {
        serveVersionFive(Duration.ZERO);
        Path next = new PluginClasses(scratch)
                .provider("Good", "SPI_VERSION, \"acme\").version(\"6\")", "static class Unused {}")
                .jar(scratch.resolve("6.jar"), "acme.Good");
        try (FileSystem zip = FileSystems.newFileSystem(next)) {
            Files.delete(zip.getPath("acme/Good$Unused.class"));
        }

        put(jar, Files.readAllBytes(next));

        assertNextIsASwapTo("6");
    }

    @Test
    void aJarThatLacksItsProviderDoesNotPassForTheReleaseOnTheClassPath() throws Exception {
        serveVersionFive(Duration.ZERO);
        Path hollow = new PluginClasses(scratch)
                .file("Other", "package acme; class Other {}")
                .jar(scratch.resolve("hollow.jar"), "io.accelport.plugin.host.HostProvider");

        put(jar.resolveSibling("host.jar"), Files.readAllBytes(hollow));

        assertThat(events.take().description()).contains("lacks its class io.accelport.plugin.host.HostProvider");
    }

    @Test
    void anOverwrittenJarIsRolledBackToFromItsPrivateCopyAndTheFolderStillRulesIt() throws Exception {
        serveVersionFive(Duration.ZERO);
        DeviceType acme = DeviceType.of("acme");
        byte[] six = plugin("6");
        put(jar, six);
        assertNextIsASwapTo("6");
        put(jar, six);
        assertNextIsASwapTo("6");

        assertThat(port.rollBack(acme).source()).contains("acme.jar", "rolled back");
        assertNextIsASwapTo("5");
        port.rollBack(acme);
        assertNextIsASwapTo("6");

        put(jar, plugin("1"));
        assertNextIsASwapTo("1");
        port.rollBack(acme);
        assertThat(port.backends()).hasSize(1);
        assertNextIsASwapTo("6");
        Files.delete(jar);
        assertThat(events.take().kind()).isEqualTo(Kind.DEPARTED);
    }

    @Test
    void aDeletedJarThatComesBackBrokenStopsTheClock() throws Exception {
        serveVersionFive(Duration.ofHours(1));
        Files.delete(jar);
        while (port.departures().isEmpty()) {
            LockSupport.parkNanos(1_000_000);
        }
        assertThat(port.departures().get(0).timeLeft()).isPresent();

        put(jar, new byte[1]);
        awaitBroken("acme.jar");

        assertThat(port.departures().get(0).timeLeft()).isEmpty();
        assertThat(port.departures().get(0).description()).contains("until a successor passes");
    }
}
