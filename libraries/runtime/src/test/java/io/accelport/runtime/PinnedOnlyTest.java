package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.ArgumentCaptor;

/** The simulator, as a plugin that asks for pinned memory. The mocks pass every other call on. */
class PinnedOnlyTest extends SimulatedTest {
    private static final byte[] DATA = bytes(1000, 1);

    private final ByteBuffer target = ByteBuffer.allocateDirect(DATA.length);
    private AllocatorHooks memory;
    private DeviceStream stream;
    private DeviceBuffer buffer;

    @BeforeEach
    void queueADownload() {
        sim = simulator(model -> model);
        Backend real = sim.provider().open(BackendContext.of(Map.of()));
        memory = mock(AllocatorHooks.class, delegatesTo(real.memory()));
        doReturn(true).when(memory).needsPinnedMemory();
        Backend backend = mock(Backend.class, delegatesTo(real));
        doReturn(memory).when(backend).memory();
        BackendProvider provider = mock(BackendProvider.class, delegatesTo(sim.provider()));
        doReturn(backend).when(provider).open(any());
        openEmpty(options -> options.provider(provider));
        device = port.device("sim:0");
        stream = pausedStream();
        buffer = upload(stream, DATA);
        stream.copy(buffer, target);
    }

    @Test
    void aDownloadToADirectBufferIsStagedAndDoesNotWait() {
        ArgumentCaptor<HostRegion> given = ArgumentCaptor.forClass(HostRegion.class);
        verify(memory).download(anyInt(), anyLong(), anyLong(), given.capture());

        assertThat(given.getValue().address())
                .isNotEqualTo(HostRegion.of(target).address());
        assertThat(port.monitors().get(0).hostStagingBytes()).isEqualTo(2 * 1024);
        assertThat(stream.isIdle()).isFalse();
    }

    static Stream<Named<Consumer<DeviceStream>>> waits() {
        return Stream.of(
                Named.of("the stream", DeviceStream::synchronize),
                Named.of("the device", stream -> stream.device().synchronize()),
                Named.of("an event", stream -> stream.record().synchronize()),
                Named.of(
                        "a poll of the stream",
                        stream -> assertThat(stream.isIdle()).isTrue()),
                Named.of(
                        "a poll of an event",
                        stream -> assertThat(stream.record().isFinished()).isTrue()),
                Named.of("a future", stream -> stream.completion().join()),
                Named.of(
                        "an event's future",
                        stream -> stream.record().completion().join()),
                Named.of("a blocking download", stream -> download(stream, stream.allocate(1))),
                Named.of("another stream", stream -> {
                    DeviceStream other = stream.device().newStream();
                    other.waitFor(stream);
                    other.synchronize();
                }),
                Named.of("a stream that waits for a stream that waits", stream -> {
                    DeviceStream second = stream.device().newStream();
                    DeviceStream third = stream.device().newStream();
                    second.waitFor(stream.record());
                    third.waitFor(second);
                    third.synchronize();
                }));
    }

    @ParameterizedTest
    @MethodSource("waits")
    void theBytesAreThereAfterAnyKindOfWait(Consumer<DeviceStream> wait) {
        sim.resumeAll();
        wait.accept(stream);
        assertThat(target).isEqualTo(ByteBuffer.wrap(DATA));
    }

    @Test
    void theBytesAreThereAfterAccelportHasClosed() {
        port.close();
        assertThat(target).isEqualTo(ByteBuffer.wrap(DATA));
    }

    @Test
    void anUploadFromTheTargetWaitsForTheDownload() {
        DeviceBuffer other = stream.allocate(DATA.length);
        stream.copy(target, other);
        assertThat(download(stream, other)).isEqualTo(DATA);
    }

    @Test
    void aFailedPollDoesNotCostTheDownload() {
        sim.failNext(Call.IS_FINISHED);
        sim.resumeAll();
        Eventually.holds(() -> target.equals(ByteBuffer.wrap(DATA)));
    }
}
