package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.registry.Installation;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What a graph captures, refuses and keeps alive, on a simulator that lags and reports any use of freed memory. */
class GraphTest extends SimulatedTest {
    private DeviceStream stream;

    private void openLagging() {
        open(model -> model.lagging(true).devices(2));
        stream = device.newStream();
    }

    @Test
    void aCaptureRunsNothingAndEachReplayRunsEverything() {
        openLagging();
        DeviceBuffer buffer = stream.upload(new byte[4]);
        HostBuffer in = device.allocateHost(2);
        HostBuffer out = device.allocateHost(4);

        DeviceGraph graph = stream.capture(on -> {
            on.fill(buffer.slice(0, 2), (byte) 7);
            on.copy(in, buffer.slice(2, 2));
            on.copy(buffer, out.asByteBuffer());
        });

        assertThat(stream.downloadBytes(buffer)).containsOnly(0);
        for (byte round = 1; round <= 2; round++) {
            in.asByteBuffer().put(0, round).put(1, round);
            stream.launch(graph);
            stream.synchronize();
            assertThat(out.asByteBuffer()).isEqualTo(ByteBuffer.wrap(new byte[] {7, 7, round, round}));
        }
    }

    @Test
    void aStreamThatWaitsForCapturedWorkIsCapturedToo() {
        openLagging();
        DeviceStream side = device.newStream();
        DeviceBuffer first = stream.upload(new byte[1]);
        DeviceBuffer second = stream.upload(new byte[1]);

        DeviceGraph graph = stream.capture(on -> {
            on.fill(first, (byte) 1);
            try (DeviceEvent filled = on.record()) {
                side.waitFor(filled);
            }
            side.copy(first, second);
            on.waitFor(side);
            on.fill(first, (byte) 2);
        });

        assertThat(side.downloadBytes(second)).containsExactly(0);
        side.close();
        stream.launch(graph);
        assertThat(stream.downloadBytes(first)).containsExactly(2);
        assertThat(stream.downloadBytes(second)).containsExactly(1);
    }

    @Test
    void whatCannotBeCapturedThrowsByNameAndTheCaptureGoesOn() {
        openLagging();
        DeviceBuffer buffer = stream.allocate(4);
        DeviceBuffer far = port.device("sim:1").defaultStream().allocate(4);
        DeviceStream outside = device.newStream();
        DeviceGraph other = stream.capture(on -> {});
        Map<String, ThrowingCallable> refused = Map.ofEntries(
                Map.entry("synchronize()", stream::synchronize),
                Map.entry("Device.synchronize()", device::synchronize),
                Map.entry("completion()", stream::completion),
                Map.entry("isIdle()", stream::isIdle),
                Map.entry("recordTimed()", stream::recordTimed),
                Map.entry("nativeHandle()", stream::nativeHandle),
                Map.entry("of a captured event", () -> stream.record().synchronize()),
                Map.entry("an array", () -> stream.downloadBytes(buffer)),
                Map.entry("not a HostBuffer", () -> stream.copy(ByteBuffer.allocateDirect(4), buffer)),
                Map.entry("between devices", () -> stream.copy(buffer, far)),
                Map.entry("outside the capture", () -> stream.waitFor(outside)),
                Map.entry("another device", () -> far.device().defaultStream().waitFor(stream)),
                Map.entry("channel", () -> stream.prepareToSend(buffer)),
                Map.entry("another graph", () -> stream.launch(other)));

        DeviceGraph graph = stream.capture(on -> {
            refused.forEach((name, call) -> assertThatThrownBy(call)
                    .isInstanceOf(UnsupportedFeatureException.class)
                    .hasMessageContaining(name));
            assertThatThrownBy(() -> on.capture(inner -> {})).hasMessageContaining("do not nest");
            on.fill(buffer, (byte) 3);
        });

        stream.launch(graph);
        assertThat(stream.downloadBytes(buffer)).containsOnly(3);
    }

    @Test
    void aBodyThatThrowsLeavesNothingAndTheStreamUsable() {
        openLagging();
        DeviceBuffer buffer = stream.allocate(4);

        assertThatThrownBy(() -> stream.capture(on -> {
                    try (DeviceBuffer scratch = on.allocate(4)) {
                        on.copy(scratch, buffer);
                        on.synchronize();
                    }
                }))
                .isInstanceOf(UnsupportedFeatureException.class);

        stream.fill(buffer, (byte) 5);
        assertThat(stream.downloadBytes(buffer)).containsOnly(5);
        buffer.close();
        stream.close();
        assertThat(port.openHandles()).isEmpty();
    }

    @Test
    void aGraphKeepsItsBuffersAndScratchMemoryUntilItsLastReplayHasRun() {
        openLagging();
        DeviceBuffer input = stream.upload(bytes(MIB, 1));
        HostBuffer out = device.allocateHost(MIB);
        DeviceGraph graph = stream.capture(on -> {
            try (DeviceBuffer scratch = on.allocate(MIB)) {
                on.copy(input, scratch);
                on.copy(scratch, out);
            }
        });
        input.close();
        device.memory().emptyCache();
        try (DeviceBuffer newcomer = stream.allocate(MIB);
                DeviceStream elsewhere = device.newStream()) {
            stream.fill(newcomer, (byte) 9);

            elsewhere.launch(graph);
            graph.close();

            assertThat(out.asByteBuffer()).isEqualTo(ByteBuffer.wrap(bytes(MIB, 1)));
            assertThat(stream.downloadBytes(newcomer)).containsOnly(9);
        }
        out.close();
        stream.close();
        device.memory().emptyCache();
        assertThat(port.openHandles()).isEmpty();
        assertThat(sim.bytesHeld()).isZero();
        assertThatThrownBy(() -> device.defaultStream().launch(graph)).hasMessageContaining("has been closed");
    }

    @Test
    void scratchMemoryStaysWithTheCacheOff() {
        openLagging();
        device.memory().setCaching(false);
        DeviceBuffer result = stream.allocate(8);
        DeviceGraph graph = stream.capture(on -> {
            try (DeviceBuffer scratch = on.allocate(8)) {
                on.fill(scratch, (byte) 4);
                on.copy(scratch, result);
            }
        });

        stream.launch(graph);

        assertThat(stream.downloadBytes(result)).containsOnly(4);
    }

    @Test
    void graphsInOnePoolShareScratchMemoryAndTakeTurns() {
        open();
        stream = device.newStream();
        DeviceBuffer results = stream.upload(new byte[2]);
        DeviceGraph[] graphs = new DeviceGraph[2];
        try (MemoryPool pool = device.memory().newPool()) {
            for (int i = 0; i < 2; i++) {
                int index = i;
                graphs[i] = stream.capture(pool, on -> {
                    try (DeviceBuffer scratch = on.allocate(20 * MIB)) {
                        on.fill(scratch, (byte) (index + 1));
                        on.copy(scratch.slice(0, 1), results.slice(index, 1));
                    }
                });
            }
            assertThat(pool.snapshot().segments()).hasSize(1);
        }
        DeviceStream slow = pausedStream();
        DeviceStream fast = device.newStream();

        slow.launch(graphs[0]);
        fast.launch(graphs[1]);

        assertThat(fast.isIdle()).isFalse();
        sim.resumeAll();
        assertThat(fast.downloadBytes(results)).containsExactly(1, 2);
    }

    @Test
    void aReplayComesAfterTheWorkOnItsBuffersAndBeforeTheirReuse() {
        open();
        DeviceStream producer = pausedStream();
        DeviceStream consumer = device.newStream();
        DeviceBuffer input = producer.allocate(4);
        DeviceBuffer output = consumer.allocate(4);
        DeviceGraph graph = consumer.capture(on -> on.copy(input, output));
        producer.fill(input, (byte) 6);

        consumer.launch(graph);

        assertThat(consumer.isIdle()).isFalse();
        sim.resumeAll();
        assertThat(consumer.downloadBytes(output)).containsOnly(6);
    }

    @Test
    void anotherThreadWorksOnTheSameStreamDuringACapture() {
        openLagging();
        DeviceBuffer buffer = stream.allocate(2);
        AtomicReference<byte[]> seen = new AtomicReference<>();

        DeviceGraph graph = stream.capture(on -> {
            on.fill(buffer.slice(0, 1), (byte) 1);
            onNewThread(() -> {
                        stream.fill(buffer, (byte) 8);
                        device.synchronize();
                        device.memory().emptyCache();
                        seen.set(stream.downloadBytes(buffer));
                    })
                    .join();
        });

        assertThat(seen.get()).containsExactly(8, 8);
        stream.fill(buffer, (byte) 0);
        stream.launch(graph);
        assertThat(stream.downloadBytes(buffer)).containsExactly(1, 0);
    }

    @Test
    void aCapturedEventAndAForeignStreamAreRefusedLater() {
        openLagging();
        AtomicReference<DeviceEvent> event = new AtomicReference<>();
        DeviceGraph graph = stream.capture(on -> event.set(on.record()));

        assertThatThrownBy(() -> stream.waitFor(event.get())).hasMessageContaining("inside its own capture");
        assertThatThrownBy(() -> port.device("sim:1").defaultStream().launch(graph))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("another device");
    }

    @Test
    void aReplayThatTheDriverRefusesLeavesTheGraphUsable() {
        openLagging();
        DeviceBuffer buffer = stream.allocate(1);
        DeviceGraph graph = stream.capture(on -> on.fill(buffer, (byte) 2));
        sim.failNext(Call.FILL);
        assertThatThrownBy(() -> stream.launch(graph)).isInstanceOf(RuntimeException.class);

        onNewThread(() -> stream.launch(graph)).join();

        assertThat(stream.downloadBytes(buffer)).containsExactly(2);
    }

    @Test
    void aGraphSurvivesAHandoverAndHoldsUpADrain() {
        sim = simulator(model -> model.lagging(true));
        openEmpty(options -> {});
        Installation installed = port.install(sim.provider("1.0"));
        stream = port.device("sim:0").defaultStream();
        DeviceBuffer buffer = stream.allocate(1);
        DeviceGraph graph = stream.capture(on -> on.fill(buffer, (byte) 2));

        installed = installed.replaceWith(sim.provider("2.0"));
        stream.launch(graph);
        assertThat(stream.downloadBytes(buffer)).containsExactly(2);

        buffer.close();
        installed.uninstall();
        assertThat(port.drains().get(0).blockers().toString()).contains("graph");
        graph.close();
        Eventually.holds(() -> port.drains().isEmpty());
    }
}
