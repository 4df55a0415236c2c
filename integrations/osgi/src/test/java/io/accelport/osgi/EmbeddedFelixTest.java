package io.accelport.osgi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.osgi.internal.extender.Commands;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendEvent.Kind;
import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.kernel.Kernels;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceRegistration;

class EmbeddedFelixTest {
    private static final int[] VALUES = {1, 2, 3};
    private static final String NOTHING = "";
    private static final String BACKEND_CLASS = ".*/HostBackend.class";

    @TempDir
    Path scratch;

    private final Accelport port =
            Accelport.open(options -> options.onlyGivenProviders().successorTimeout(Duration.ofHours(1)));
    private EmbeddedFelix felix;
    private DeviceStream stream;
    private DeviceBuffer weights;
    private int copies;

    @BeforeEach
    void start() throws BundleException {
        felix = EmbeddedFelix.start(port, scratch.resolve("felix"), Map.of("accelport.drain.timeout.ms", "0"));
    }

    @AfterEach
    void stop() {
        felix.close();
        assertThat(port.backends()).isEmpty();
        port.close();
    }

    private Path hostPlugin(String without) throws IOException {
        return Jars.hostPlugin(scratch.resolve("host " + ++copies + ".jar"), without);
    }

    private void load(String device) {
        stream = port.device(device).defaultStream();
        weights = stream.allocate(12);
        stream.copy(VALUES, weights);
    }

    private void assertServing() {
        int[] seen = new int[3];
        stream.copy(weights, seen);
        assertThat(seen).isEqualTo(VALUES);
    }

    @Test
    void aBundleBesideTakesOverWhenTheFirstGoesAndOneThatCannotLinkDoesNot() throws Exception {
        Bundle first = felix.install(hostPlugin(NOTHING));
        load("host:0");
        felix.install(hostPlugin(BACKEND_CLASS));
        felix.install(hostPlugin(".*/HostProvider.class"));
        Bundle good = felix.install(hostPlugin(NOTHING));

        first.uninstall();

        assertServing();
        assertThat(port.backends()).hasSize(3);
        assertThat(port.backends())
                .filteredOn(it -> it.state() == BackendState.ACTIVE)
                .singleElement()
                .extracting(BackendStatus::source)
                .asString()
                .startsWith("bundle io.accelport.plugin.host")
                .endsWith("[" + good.getBundleId() + "]");
        assertThat(port.backends())
                .filteredOn(it -> it.state() == BackendState.BROKEN)
                .extracting(BackendStatus::reason)
                .satisfiesExactlyInAnyOrder(
                        reason -> assertThat(reason).contains("HostBackend"),
                        reason -> assertThat(reason).contains("HostProvider not found"));
    }

    private String shell(Function<Commands, String> command) {
        return command.apply(felix.context().getService(felix.context().getServiceReference(Commands.class)));
    }

    private static void update(Bundle bundle, Path jar) throws BundleException, IOException {
        bundle.update(Files.newInputStream(jar));
    }

    private Path release(String version) throws IOException {
        return Jars.rewrite(hostPlugin(NOTHING), "io/accelport/plugin/host/version.txt", text -> version);
    }

    private Path withHeader(String name, UnaryOperator<String> value) throws IOException {
        return Jars.withHeader(hostPlugin(NOTHING), name, value);
    }

    @Test
    void theOldGenerationServesThroughEveryKindOfFailedUpdateUntilAGoodOneAdoptsEverything() throws Exception {
        Bundle bundle = felix.install(release("1"));
        load("host:0");

        for (String missing :
                List.of(BACKEND_CLASS, ".*/InvertKernel.class", ".*/HostProvider.class", ".*/services/.*")) {
            update(bundle, hostPlugin(missing));
            assertThat(shell(Commands::backends)).contains("is broken", "is waiting: Its bundle was updated");
            assertServing();
        }
        Path unresolvable = withHeader("Import-Package", imports -> imports + ",no.such.thing");
        assertThatThrownBy(() -> update(bundle, unresolvable)).isInstanceOf(BundleException.class);
        assertThat(port.departures())
                .singleElement()
                .satisfies(it -> assertThat(it.timeLeft()).isEmpty());
        // None of this has run before, so its classes load only now, after the framework has dropped theirs.
        port.settings().change("expandable_segments:True");
        stream.allocate(30 << 20).close();
        assertThat(port.device("host:0").backend().version()).isEqualTo("1");

        update(bundle, release("0.5"));
        bundle.start();

        assertServing();
        assertThat(port.backends()).singleElement().asString().startsWith("Host CPU 0.5");
        assertThat(port.departures()).isEmpty();
    }

    @Test
    void anUpdateLeavesAStandbyAloneAndIsRolledBackFromTheShell() throws Exception {
        Bundle bundle = felix.install(release("2"));
        load("host:0");
        String standby = String.valueOf(felix.install(release("1")).getBundleId());
        BlockingQueue<String> served = new LinkedBlockingQueue<>();
        port.onBackendEvent(event -> served.add(event.backend().version()));

        update(bundle, release("3"));
        assertThat(shell(it -> it.rollback("host"))).startsWith("Host CPU 2").contains("rolled back");
        assertThat(shell(it -> it.verify(standby))).contains("passed its self-test");
        assertThat(shell(it -> it.promote("host"))).startsWith("Host CPU 1");
        shell(it -> it.rollback("host"));
        bundle.stop();

        assertServing();
        assertThat(port.backends()).singleElement().asString().startsWith("Host CPU 1");
        for (String version : List.of("3", "2", "1", "2", "1")) {
            assertThat(served.take()).isEqualTo(version);
        }
    }

    @Test
    void aStoppedBundleServesUntilItsTimeIsUpAndThenItsHandlesAreRevoked() throws Exception {
        Bundle bundle = felix.install(hostPlugin(NOTHING));
        load("host:0");
        bundle.stop();
        assertServing();
        assertThat(shell(Commands::backends)).containsPattern("is waiting, with [\\d.]+ s left.*accelport:drain host");
        BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();
        port.onBackendEvent(events::add);

        port.reconfigure(change -> change.successorTimeout(Duration.ZERO));
        bundle.uninstall();

        assertThat(List.of(events.take().kind(), events.take().kind())).containsExactly(Kind.DRAINING, Kind.DEPARTED);
        assertThatThrownBy(this::assertServing).hasMessageContaining("revoked");
        assertThat(shell(Commands::backends)).contains("is revoked", "buffer of 12 B");
    }

    @Test
    void aBundleThatExportsItsClassesRunsFromItsOwnLoaderSoCallsWaitThroughItsUpdate() throws Exception {
        Bundle bundle = felix.install(withHeader("Export-Package", none -> "io.accelport.plugin.host"));
        load("host:0");

        update(bundle, hostPlugin(BACKEND_CLASS));
        CompletableFuture<Void> request =
                CompletableFuture.runAsync(this::assertServing, task -> new Thread(task).start());
        assertThat(shell(Commands::backends)).contains("is broken", "Calls wait for a successor");
        assertThat(request).isNotDone();
        update(bundle, hostPlugin(NOTHING));

        request.join();
    }

    @Test
    void aProviderServiceThatCannotHandOverIsRevokedWhenItLeaves() {
        Simulator sim = Simulator.builder().handover(false).build();
        ServiceRegistration<?> service = felix.context().registerService(BackendProvider.class, sim.provider(), null);
        load("sim:0");

        service.unregister();

        assertThat(sim.calls(Call.CLOSE)).isEqualTo(1);
        assertThat(sim.bytesHeld()).isZero();
        assertThatThrownBy(this::assertServing)
                .isInstanceOf(BackendGoneException.class)
                .hasMessageContaining("revoked");
    }

    @Test
    void aRemovedPluginIsCollectedAndLeavesNoThreadThoughAPoolThreadAndClosedHandlesLiveOn() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(() -> {}).get();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Bundle bundle = felix.install(hostPlugin(NOTHING));
        pool.submit(() -> {
                    try (var guard = port.device("host:0").guard()) {
                        load("host:0");
                        DeviceBuffer large = stream.allocate(8 << 20);
                        stream.fill(large, (byte) 1);
                        assertServing();
                        large.close();
                        weights.close();
                    }
                })
                .get();

        WeakReference<ClassLoader> loader = new WeakReference<>(port.device("host:0")
                .withCapability(Kernels.class, kernels -> kernels.getClass().getClassLoader()));

        shell(it -> it.drain("host"));
        bundle.uninstall();

        // Only the test's time limit ends these loops.
        while (loader.get() != null) {
            System.gc();
        }
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (!before.contains(thread) && thread.getName().startsWith("accelport")) {
                thread.join();
            }
        }
        assertThatThrownBy(() -> pool.submit(this::assertServing).get()).hasMessageContaining("closed");
        pool.shutdown();
    }

    @Test
    void whatIsNotABundleLeavesNothingInstalled() throws IOException {
        Path junk = Files.writeString(scratch.resolve("junk.jar"), "PK");
        assertThatThrownBy(() -> felix.install(junk)).isInstanceOf(BundleException.class);
        assertThat(felix.context().getBundles()).hasSize(1);
    }
}
