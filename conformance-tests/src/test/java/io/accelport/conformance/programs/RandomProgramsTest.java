package io.accelport.conformance.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.conformance.mutants.Mutant;
import io.accelport.plugin.host.HostProvider;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendState;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Options;
import io.accelport.spi.BackendProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** Random programs over several streams and devices, against a sequential model. For more, set {@code jqwik.tries.default}. */
class RandomProgramsTest {
    private static final String SEED = "20260101";

    @Provide
    Arbitrary<List<Step>> programs() {
        Arbitrary<Integer> number =
                Arbitraries.integers().between(0, 99_999).withDistribution(RandomDistribution.uniform());
        Arbitrary<Step.Kind> kind = Arbitraries.frequency(Arrays.stream(Step.Kind.values())
                .map(it -> Tuple.of(it.weight, it))
                .toList());
        return Combinators.combine(kind, number, number, number, number)
                .as(Step::new)
                .list()
                .ofMaxSize(150)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    @Provide
    Arbitrary<String> settings() {
        return Arbitraries.of(
                "", "expandable_segments:True", "backend:shared", "roundup_power2_divisions:2,max_split_size_mb:20");
    }

    @Property(seed = SEED)
    void onLaggingPeersEveryDownloadBringsTheModelsBytes(
            @ForAll("programs") List<Step> program, @ForAll("settings") String settings) {
        onSimulators(program, Map.of("sim", lagging().devices(3).build()), options -> options.settings(settings));
    }

    @Property(seed = SEED)
    void acrossTwoUnlikeLaggingBackendsEveryDownloadBringsTheModelsBytes(
            @ForAll("programs") List<Step> program, @ForAll boolean validated) {
        Simulator plain = lagging()
                .type("plain")
                .devices(2)
                .peerAccess(false)
                .pinnedMemory(false)
                .waitsAcrossDevices(false)
                .recordsToNewHandle(true)
                .alignment(64)
                .padding(32)
                .build();
        onSimulators(
                program,
                Map.of("sim", lagging().build(), "plain", plain),
                options -> options.backendOption("plain", "validate", String.valueOf(validated)));
    }

    @Property(seed = SEED)
    void onTheHostBackendEveryDownloadBringsTheModelsBytes(
            @ForAll("programs") List<Step> program, @ForAll("settings") String settings) {
        try (Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                .provider(new HostProvider())
                .backendOption("host", "devices", "2")
                .settings(settings))) {
            new Interpreter(port.devices(), RandomProgramsTest::keepBusy, () -> {}).run(program);
            expectNothingLeft(port);
        }
    }

    /** Shows that a program can fail. It writes on one stream, reads on another, and adds no wait of its own. */
    @Example
    void aRuntimeOnADriverWhoseWaitsDoNothingIsFoundOut() {
        List<Step> readOnAnotherStream = new ArrayList<>(List.of(new Step(Step.Kind.ALLOCATE, 0, 1, 0, 0)));
        for (int value = 0; value < 100; value++) {
            readOnAnotherStream.add(new Step(Step.Kind.FILL, 0, 0, value, 0));
        }
        readOnAnotherStream.add(new Step(Step.Kind.DOWNLOAD_AND_BLOCK, 1, 0, 0, 0));
        BackendProvider deaf = Mutant.pluginWith("a wait that does nothing");
        try (Accelport port =
                Accelport.open(options -> options.onlyGivenProviders().provider(deaf))) {
            Interpreter interpreter = new Interpreter(List.of(port.device("sim:0")), stream -> {}, () -> {});

            assertThat(catchThrowable(() -> interpreter.run(readOnAnotherStream)))
                    .hasMessageContaining("the first wrong byte of the download in step 102");
        }
    }

    private static Simulator.Builder lagging() {
        return Simulator.builder().lagging(true).onlyOnRequest(false);
    }

    private static void onSimulators(List<Step> program, Map<String, Simulator> drivers, Consumer<Options> more) {
        try (Accelport port = Accelport.open(options -> {
            drivers.values().forEach(driver -> options.provider(driver.provider()));
            more.accept(options.onlyGivenProviders());
        })) {
            AtomicInteger version = new AtomicInteger(1);
            Runnable handOver = () -> drivers.values()
                    .forEach(driver -> assertThat(
                                    port.install(driver.provider(String.valueOf(version.incrementAndGet())))
                                            .status()
                                            .state())
                            .isEqualTo(BackendState.ACTIVE));
            Consumer<DeviceStream> step =
                    stream -> drivers.get(stream.device().id().type().name())
                            .step(stream.device().id().ordinal(), stream.nativeHandle());
            new Interpreter(port.devices(), step, handOver).run(program);
            expectNothingLeft(port);
        }
        for (Simulator driver : drivers.values()) {
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.bytesHeld() + driver.pinnedBytesHeld()).isZero();
            assertThat(driver.liveStreams() + driver.liveEvents()).isZero();
        }
    }

    private static void keepBusy(DeviceStream stream) {
        try (DeviceBuffer scratch = stream.allocate(2 << 20)) {
            for (int i = 0; i < 8; i++) {
                stream.fill(scratch, (byte) i);
            }
        }
    }

    private static void expectNothingLeft(Accelport port) {
        assertThat(port.openHandles()).isEmpty();
        for (Device device : port.devices()) {
            device.synchronize();
            device.memory().emptyCache();
            assertThat(device.memory().stats().allocatedBytes().current()).isZero();
        }
    }
}
