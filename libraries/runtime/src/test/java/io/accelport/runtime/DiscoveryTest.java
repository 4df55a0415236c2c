package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.MemoryStats;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

class DiscoveryTest {
    @TempDir
    Path scratch;

    private PluginClasses plugin() throws IOException {
        return new PluginClasses(scratch);
    }

    private static URLClassLoader childLoader(Path classes) throws IOException {
        return new URLClassLoader("vendor", new URL[] {classes.toUri().toURL()}, DiscoveryTest.class.getClassLoader());
    }

    private static BackendStatus statusOf(Accelport port, String name) {
        List<BackendStatus> matches =
                port.backends().stream().filter(it -> it.name().equals(name)).toList();
        assertThat(matches).as("%s in %s", name, port.backends()).hasSize(1);
        return matches.get(0);
    }

    private static void assertBroken(Accelport port, String name, String... why) {
        assertThat(statusOf(port, name).state()).isEqualTo(BackendState.BROKEN);
        assertThat(statusOf(port, name).reason()).contains(why);
    }

    @Test
    void theHostIsPreferredAndTheSimulatorOnlyAnswersToItsName() {
        try (Accelport port = Accelport.open()) {
            assertThat(port.devices()).extracting(Device::toString).containsExactly("host:0");
            assertThat(port.device(" SIM ")).hasToString("sim:0");
            assertThat(port.preferredDevice()).isSameAs(port.device("host:0"));
        }
    }

    @Test
    void aProviderInAChildLoaderIsFoundOnlyWhenThatLoaderIsPassed() throws IOException {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(null);
        try (URLClassLoader child =
                        childLoader(plugin().provider("Good", "acme").compile("acme.Good"));
                Accelport told = Accelport.open(options -> options.classLoader(child));
                Accelport untold = Accelport.open()) {
            assertThat(told.device("acme:0").backend().name()).isEqualTo("acme");
            assertThatThrownBy(() -> untold.device("acme:0"))
                    .isInstanceOf(BackendUnavailableException.class)
                    .hasMessageContainingAll(
                            "'acme'", "class loader 'app'", "no context class loader", "(host)", "(sim)");
        } finally {
            Thread.currentThread().setContextClassLoader(context);
        }
    }

    @Test
    void fourProvidersThatCannotBeLoadedAreReportedAndTheFifthWorks() throws IOException {
        Path classes = plugin().file("Base", "package acme; public class Base {}")
                .provider("Orphan", "SPI_VERSION, \"a\")", "extends Base")
                .provider("TooNew", "b")
                .provider(
                        "Throws",
                        "SPI_VERSION, \"c\")",
                        "public Throws() { throw new IllegalStateException(\"no licence\"); }")
                .provider("Good", "acme")
                .compile("acme.Missing", "acme.Orphan", "acme.TooNew", "acme.Throws", "acme.Good");
        Files.delete(classes.resolve("acme/Base.class"));
        byte[] tooNew = Files.readAllBytes(classes.resolve("acme/TooNew.class"));
        tooNew[7] = 120;
        Files.write(classes.resolve("acme/TooNew.class"), tooNew);

        try (URLClassLoader loader = childLoader(classes);
                Accelport port = Accelport.open(options -> options.classLoader(loader))) {
            assertThat(port.device("acme:0").properties().totalBytes()).isEqualTo(1);
            assertThat(port.backends())
                    .filteredOn(it -> it.state() == BackendState.BROKEN)
                    .hasSize(4)
                    .allMatch(it -> it.source().equals(classes.toString()));
            assertBroken(port, "acme.Missing", "not found");
            assertBroken(port, "acme.Orphan", "acme/Base");
            assertBroken(port, "acme.TooNew", "newer Java");
            assertBroken(port, "acme.Throws", "no licence");
        }
    }

    @Test
    void badJarsInAFolderAreNamedAndHarmNothing() throws IOException {
        Path folder = Files.createDirectory(scratch.resolve("my plugins"));
        byte[] good =
                Files.readAllBytes(plugin().provider("Good", "acme").jar(folder.resolve("good.JAR"), "acme.Good"));
        Files.write(folder.resolve("cut.jar"), Arrays.copyOf(good, good.length / 2));
        Files.write(folder.resolve("._good.jar"), new byte[4]);
        plugin().file("Base", "package acme; class Base {}").jar(folder.resolve("library.jar"));
        plugin().provider("Good", "SPI_VERSION + 1, \"future\")", "").jar(folder.resolve("future.jar"), "acme.Good");

        try (Accelport port =
                Accelport.open(options -> options.onlyGivenProviders().pluginFolder(folder))) {
            assertThat(port.backends()).hasSize(4);
            assertThat(port.devices()).extracting(Device::toString).containsExactly("acme:0");
            assertThat(statusOf(port, "acme").source()).endsWith("good.JAR");
            assertBroken(port, "cut.jar", "truncated");
            assertBroken(port, "library.jar", "no provider", "lib/");
            assertBroken(port, "future", "SPI version 2", "Upgrade Accelport");
        }
    }

    @Test
    void eachJarHasALoaderOfItsOwnAboveTheSharedLibraries() throws IOException {
        Path folder = Files.createDirectories(scratch.resolve("plugins/lib")).getParent();
        plugin().file("Shared", "package acme; public class Shared {}").jar(folder.resolve("lib/shared.jar"));
        String usesShared = "{ try { Class.forName(\"acme.Shared\"); } catch (Exception e) { throw new Error(e); } }";
        for (String version : List.of("1.9", "1.10")) {
            plugin().provider(
                            "Same",
                            "SPI_VERSION, \"acme\").name(\"v" + version + "\").version(\"" + version + "\")",
                            usesShared)
                    .jar(folder.resolve(version + ".jar"), "acme.Same");
        }

        try (Accelport port = Accelport.open(options -> options.pluginFolder(folder))) {
            Files.write(folder.resolve("1.10.jar"), new byte[0]);
            assertThat(port.device("acme").properties().name()).isEqualTo("1.10");
            assertThat(statusOf(port, "v1.9").state()).isEqualTo(BackendState.STANDBY);
            assertThat(statusOf(port, "v1.9").reason()).contains("v1.10", "higher rank or version");
        }
    }

    @Test
    void aMissingFolderIsAnError() {
        assertThatThrownBy(() -> Accelport.open(options -> options.pluginFolder(scratch.resolve("typo"))))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContainingAll("typo", "does not exist");
    }

    @Test
    void rankThenVersionPicksInAnyOrderOfDiscovery() {
        List<BackendProvider> providers = new ArrayList<>(List.of(
                Simulator.builder().rank(0).version("9").build().provider(),
                Simulator.builder().rank(1).version("2.0-rc1").build().provider(),
                Simulator.builder().rank(1).version("2.0").build().provider(),
                Simulator.builder().rank(1).version("1.10").build().provider()));
        for (int seed = 0; seed < 8; seed++) {
            Collections.shuffle(providers, new Random(seed));
            try (Accelport port =
                    Accelport.open(options -> providers.forEach(options.onlyGivenProviders()::provider))) {
                assertThat(port.device("sim").backend().version()).isEqualTo("2.0");
            }
        }
    }

    @Test
    void aProviderThatFailsToOpenGivesWayToTheNextOfItsTypeAndToNoOtherType() {
        Simulator best = Simulator.builder().type("acme").version("2").build();
        Simulator only = Simulator.builder().type("lone").build();
        for (Simulator failing : List.of(best, only)) {
            failing.beforeNext(Call.OPEN, () -> {
                throw new BackendUnavailableException("No driver.", List.of("libacme.so"), "Install it.", null);
            });
        }
        try (Accelport port = Accelport.open(options -> options.provider(best.provider())
                .provider(only.provider())
                .provider(Simulator.builder().type("acme").build().provider()))) {
            assertThat(port.device("acme").backend().version()).isEqualTo("1");
            assertThatThrownBy(() -> port.device("lone:0"))
                    .isInstanceOf(BackendUnavailableException.class)
                    .hasMessageContaining("No driver. Tried: libacme.so. Install it.");
        }
    }

    @Test
    void aTypeAnswersToAnAliasOnRequestAndKeepsItsRealName() {
        try (Accelport inCode = Accelport.open(options -> options.alias("acme", "host"));
                Accelport byOption = Accelport.open(options -> options.backendOption("host", "alias", "acme"))) {
            assertThat(inCode.device("acme:0")).hasToString("host:0").isSameAs(inCode.device("host:0"));
            assertThat(byOption.device("acme:0")).hasToString("host:0");
        }
    }

    @Test
    void aProviderOnTheModulePathIsFound() throws Exception {
        Path vendor = plugin().provider("Good", "acme").file("module-info", """
                        module acme { requires io.accelport.spi; provides io.accelport.spi.BackendProvider with acme.Good; }
                        """).compile();
        Path main = Files.writeString(scratch.resolve("Main.java"), """
                public class Main {
                    public static void main(String[] args) {
                        try (var port = io.accelport.runtime.Accelport.open()) { System.out.println(port.backends()); }
                    }
                }
                """);
        String modules = Stream.concat(
                        Stream.of(vendor),
                        Stream.of(
                                        Accelport.class,
                                        BackendStatus.class,
                                        MemoryStats.class,
                                        BackendProvider.class,
                                        Logger.class)
                                .map(PluginClasses::locationOf))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process process = new ProcessBuilder(
                        java, "-p", modules, "--add-modules", "io.accelport.runtime", main.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("acme 0 (acme) from module acme is active");
        assertThat(process.waitFor()).isZero();
    }
}
