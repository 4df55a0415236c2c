package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.opencl.Arguments.Address;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Handover;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueTailsTest {
    private static final int STARTED = 0;
    private static final int MAY_END = 1;

    private Backend backend;
    private StreamProvider streams;
    private Kernels kernels;
    private long module;
    private long kernel;
    private long stream;
    private long address;
    private ByteBuffer flags;

    @BeforeEach
    void open() {
        backend = Pocl.open();
        streams = backend.streams();
        kernels = backend.capability(Kernels.class).orElseThrow();
        module = kernels.loadModule(
                0, KernelImage.ofSource("kernel void hold(volatile global char *f) { f[0] = 1; while (!f[1]) {} }"));
        kernel = kernels.findKernel(0, module, "hold");
        stream = streams.createStream(0, StreamPriority.NORMAL);
        address = backend.capability(AssertionMemory.class).orElseThrow().allocateAssertions(0);
        flags = HostRegion.at(address, 2).window(0, 2).put(STARTED, (byte) 0).put(MAY_END, (byte) 0);
    }

    @AfterEach
    void close() {
        flags.put(MAY_END, (byte) 1);
        streams.synchronizeDevice(0);
        backend.capability(AssertionMemory.class).orElseThrow().freeAssertions(0, address);
        kernels.releaseKernel(0, kernel);
        kernels.unloadModule(0, module);
        backend.close();
    }

    private void launch(Backend through) {
        through.capability(Kernels.class)
                .orElseThrow()
                .launch(0, stream, kernel, LaunchShape.grid(1), Arguments.of(new Address(address)));
    }

    /** Reads the shared state as a plugin of the first release would. */
    @SuppressWarnings("unchecked") // The domain vouches for the layout.
    private AtomicLong tailIn(Map<String, Object> state) {
        Map<String, Object> shared = (Map<String, Object>) state.get("shared");
        return ((List<Map<Long, AtomicLong>>) shared.get("tails")).get(0).get(stream);
    }

    @Test
    void aLaunchStartsByItselfAndKeepsItsStreamBusyUntilItEnds() {
        launch(backend);
        while (flags.get(STARTED) == 0) {
            LockSupport.parkNanos(100_000);
        }
        assertThat(streams.isIdle(0, stream)).isFalse();
        launch(backend);
        assertThat(streams.isIdle(0, stream)).isFalse();

        flags.put(MAY_END, (byte) 1);
        while (!streams.isIdle(0, stream)) {
            LockSupport.parkNanos(100_000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stream", "device", "event"})
    void afterAnyWaitTheStreamIsIdleAtTheFirstQuery(String way) {
        flags.put(MAY_END, (byte) 1);
        long event = streams.createEvent(0, false);
        for (int round = 0; round < 200; round++) {
            launch(backend);
            switch (way) {
                case "stream" -> streams.synchronizeStream(0, stream);
                case "device" -> streams.synchronizeDevice(0);
                default -> {
                    event = streams.record(0, event, stream);
                    streams.synchronizeEvent(0, event);
                }
            }
            assertThat(streams.isIdle(0, stream)).isTrue();
        }
        streams.destroyEvent(0, event);
        assertThat(((OpenClStreams) streams).launchesNeedEvents()).isFalse();
    }

    @Test
    void aWaitForTheDeviceLeavesAnIdleStreamsEventAlone() {
        flags.put(MAY_END, (byte) 1);
        launch(backend);
        AtomicLong tail =
                tailIn(backend.capability(Handover.class).orElseThrow().state());
        long event = tail.get();

        streams.synchronizeDevice(0);

        assertThat(tail.get()).isEqualTo(event);
    }

    @Test
    void bothSidesOfAHandoverLeaveEachQueueWithAnEventThatCoversItsLaunches() {
        launch(backend);
        Map<String, Object> state =
                backend.capability(Handover.class).orElseThrow().state();
        AtomicLong tail = tailIn(state);
        assertThat(streams.isFinished(0, tail.get())).isFalse();

        launch(backend);
        assertThat(streams.isFinished(0, tail.get())).isFalse();

        Backend successor = new OpenClProvider().open(new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return Optional.empty();
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String domain) {
                return Optional.of(state);
            }
        });
        launch(successor);
        successor.capability(Handover.class).orElseThrow().detach();
        assertThat(streams.isFinished(0, tail.get())).isFalse();
    }
}
