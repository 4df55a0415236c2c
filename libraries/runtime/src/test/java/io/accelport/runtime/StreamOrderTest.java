package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamOrderTest extends SimulatedTest {
    @Test
    void aBlockThatASliceIsStillReadFromIsNotReusedUntilThatStreamHasRun() {
        open();
        DeviceStream a = device.newStream();
        DeviceStream b = pausedStream();
        DeviceBuffer parent = upload(a, bytes(4096, 1));
        long address = parent.address();
        ByteBuffer seen = ByteBuffer.allocateDirect(100);

        b.copy(parent.slice(1000, 100), seen);
        parent.close();
        DeviceBuffer meanwhile = upload(a, bytes(4096, 2));
        assertThat(meanwhile.address()).isNotEqualTo(address);

        sim.resumeAll();
        assertThat(seen).isEqualTo(ByteBuffer.wrap(bytes(4096, 1), 1000, 100));
        assertThat(a.allocate(4096).address()).isEqualTo(address);
    }

    @Test
    void aRecycledBlockIsNotWrittenOnAnotherStreamBeforeItsOwnHasReadIt() {
        open();
        DeviceStream a = device.newStream();
        DeviceStream b = device.newStream();
        DeviceBuffer first = upload(a, bytes(512, 1));
        long address = first.address();
        ByteBuffer seen = ByteBuffer.allocateDirect(512);
        sim.pause(0, a.nativeHandle());
        a.copy(first, seen);
        first.close();

        DeviceBuffer second = a.allocate(512);
        assertThat(second.address()).isEqualTo(address);
        b.fill(second, (byte) 9);
        b.synchronize();
        a.synchronize();

        assertThat(seen).isEqualTo(ByteBuffer.wrap(bytes(512, 1)));
        assertThat(download(b, second)).containsOnly(9);
    }

    @Test
    void onlyTheFirstUseOnAnotherStreamWaits() {
        open();
        DeviceBuffer buffer = device.newStream().allocate(8);
        DeviceStream other = device.newStream();
        other.fill(buffer, (byte) 1);
        other.fill(buffer, (byte) 2);
        assertThat(sim.calls(Call.WAIT_FOR)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEventOrdersTwoStreamsEvenWhenItIsClosedAndItsHandleReused(boolean recordsToNewHandle) {
        open(model -> model.lagging(true).recordsToNewHandle(recordsToNewHandle));
        DeviceStream producer = device.newStream();
        DeviceStream consumer = device.newStream();
        DeviceBuffer buffer = consumer.allocate(64);
        producer.fill(buffer, (byte) 5);
        try (DeviceEvent filled = producer.record()) {
            consumer.waitFor(filled);
            assertThat(filled.isFinished()).isFalse();
        }
        device.newStream().record().synchronize();

        assertThat(download(consumer, buffer)).containsOnly(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamWaitsForOneOfAnotherDevice(boolean driverCan) {
        open(model -> model.devices(2).lagging(true).waitsAcrossDevices(driverCan));
        DeviceStream far = port.device("sim:1").newStream();
        DeviceStream near = device.newStream();
        far.fill(far.allocate(8), (byte) 1);

        near.waitFor(far);
        assertThat(far.isIdle()).isEqualTo(!driverCan);
        near.synchronize();
        assertThat(far.isIdle()).isTrue();
    }

    @Test
    void aCompletionWaitsForTheWorkAndItsStagesMayBlockOnAnother() {
        open();
        DeviceStream stream = pausedStream();
        DeviceBuffer buffer = stream.allocate(8);
        stream.fill(buffer, (byte) 1);
        CompletableFuture<Void> first = stream.completion();
        stream.fill(buffer, (byte) 2);
        DeviceEvent event = stream.record();
        CompletableFuture<Void> second = event.completion();
        event.close();
        CompletableFuture<Void> blocking = first.thenRun(second::join);

        sim.step(0, stream.nativeHandle());
        // Not a join, which may run the blocking stage on this thread.
        while (!first.isDone()) {
            Thread.onSpinWait();
        }
        assertThat(second).isNotDone();
        sim.resumeAll();
        blocking.join();
    }

    @Test
    void timedEventsMeasureAndOthersRefuseTo() {
        open(model -> model.lagging(true));
        DeviceStream stream = device.newStream();
        DeviceEvent start = stream.recordTimed();
        stream.fill(stream.allocate(MIB), (byte) 1);
        DeviceEvent end = stream.recordTimed();

        assertThat(end.elapsedSince(start)).isGreaterThan(Duration.ZERO);
        assertThatThrownBy(() -> stream.record().elapsedSince(start))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("recordTimed");
    }

    @Test
    void aClosedStreamGoesBackToThePoolOfItsPriorityWithItsCache() {
        open();
        DeviceStream first = device.newStream(StreamPriority.HIGH);
        long handle = first.nativeHandle();
        first.allocate(100).close();
        first.close();

        assertThat(device.newStream().nativeHandle()).isNotEqualTo(handle);
        DeviceStream again = device.newStream(StreamPriority.HIGH);
        again.allocate(100).close();
        first.close();

        assertThat(again.nativeHandle()).isEqualTo(handle);
        assertThat(device.newStream(StreamPriority.HIGH).nativeHandle()).isNotEqualTo(handle);
        assertThat(sim.calls(Call.ALLOCATE)).isEqualTo(1);
        assertThatThrownBy(first::synchronize).hasMessageContaining("has been closed");
    }

    @Test
    void aDefaultStreamStaysOpen() {
        open();
        device.defaultStream().close();
        assertThat(device.defaultStream().isIdle()).isTrue();
    }

    @Test
    void aStreamFromThePoolWaitsForABufferEvenIfItsLastUserDid() {
        open();
        DeviceStream home = pausedStream();
        DeviceBuffer buffer = upload(home, bytes(64, 1));
        long pooled;
        try (DeviceStream earlier = device.newStream()) {
            pooled = earlier.nativeHandle();
            download(earlier, buffer);
        }
        home.copy(bytes(64, 2), buffer);

        DeviceStream later = device.newStream();
        assertThat(later.nativeHandle()).isEqualTo(pooled);
        assertThat(download(later, buffer)).isEqualTo(bytes(64, 2));
    }
}
