package io.accelport.osgi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.osgi.internal.extender.Commands;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendProvider;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.wiring.BundleWiring;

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

    @Test
    void afterAFailedUpdateAGoodOneStillAdoptsEverything() throws Exception {
        Bundle bundle = felix.install(hostPlugin(NOTHING));
        load("host:0");

        bundle.update(Files.newInputStream(hostPlugin(BACKEND_CLASS)));
        CompletableFuture<Void> request =
                CompletableFuture.runAsync(this::assertServing, task -> new Thread(task).start());
        assertThat(port.backends()).extracting(BackendStatus::state).containsExactly(BackendState.BROKEN);
        assertThat(request).isNotDone();
        bundle.update(Files.newInputStream(hostPlugin(NOTHING)));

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
        WeakReference<ClassLoader> loader =
                new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader());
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

        felix.context()
                .getService(felix.context().getServiceReference(Commands.class))
                .drain("host");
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
