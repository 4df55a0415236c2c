package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Simulator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;

/** Opens Accelport on simulators, and afterwards checks that no driver was misused and none holds anything. */
abstract class SimulatedTest {
    static final int MIB = 1 << 20;

    final List<OpenHandle> leaks = new CopyOnWriteArrayList<>();
    private final List<Simulator> simulators = new ArrayList<>();

    Simulator sim;
    Accelport port;
    Device device;

    void open() {
        open(builder -> builder);
    }

    void open(UnaryOperator<Simulator.Builder> model) {
        open(model, options -> {});
    }

    void open(UnaryOperator<Simulator.Builder> model, Consumer<Options> more) {
        sim = simulator(model);
        openEmpty(options -> more.accept(options.provider(sim.provider())));
        device = port.device("sim:0");
    }

    void openEmpty(Consumer<Options> more) {
        port = Accelport.open(
                options -> more.accept(options.onlyGivenProviders().onLeak(leaks::add)));
    }

    Simulator simulator(UnaryOperator<Simulator.Builder> model) {
        Simulator simulator = model.apply(Simulator.builder()).build();
        simulators.add(simulator);
        return simulator;
    }

    DeviceStream pausedStream() {
        DeviceStream stream = device.newStream();
        sim.pause(0, stream.nativeHandle());
        return stream;
    }

    static byte[] bytes(int length, long seed) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static DeviceBuffer upload(DeviceStream stream, byte[] bytes) {
        DeviceBuffer buffer = stream.allocate(bytes.length);
        stream.copy(bytes, buffer);
        return buffer;
    }

    static byte[] download(DeviceStream stream, DeviceSlice slice) {
        byte[] bytes = new byte[(int) slice.size()];
        stream.copy(slice, bytes);
        return bytes;
    }

    static CompletableFuture<Void> onNewThread(Runnable body) {
        return CompletableFuture.runAsync(body, task -> new Thread(task).start());
    }

    @AfterEach
    void nothingIsMisusedOrLeft() {
        if (port != null) {
            port.close();
        }
        for (Simulator simulator : simulators) {
            assertThat(simulator.violations()).isEmpty();
            assertThat(simulator.bytesHeld()).as("device bytes").isZero();
            assertThat(simulator.pinnedBytesHeld()).as("pinned bytes").isZero();
            assertThat(simulator.liveStreams()).as("streams").isZero();
            assertThat(simulator.liveEvents()).as("events").isZero();
        }
    }
}
