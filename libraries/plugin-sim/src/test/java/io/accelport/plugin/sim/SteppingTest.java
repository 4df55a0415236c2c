package io.accelport.plugin.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import org.junit.jupiter.api.Test;

class SteppingTest {
    private final Rig rig = new Rig(Simulator.builder());
    private final long address = rig.memory.allocate(0, 16);

    @Test
    void anUploadReadsTheHostWhenItRuns() {
        long stream = rig.pausedStream();
        HostRegion source = Rig.host(1);
        rig.memory.upload(0, stream, source, address);
        source.window(0, 1).put((byte) 7);
        assertThat(rig.read(address)).isEqualTo(Simulator.FRESH_BYTE);
        rig.simulator.resume(0, stream);
        assertThat(rig.read(address)).isEqualTo((byte) 7);
    }

    @Test
    void aStepRunsOneTransferAndTheRecordsBehindIt() {
        long stream = rig.pausedStream();
        rig.memory.fill(0, stream, address, 16, (byte) 1);
        long first = rig.record(stream);
        rig.memory.fill(0, stream, address, 16, (byte) 2);
        assertThat(rig.streams.isFinished(0, first)).isFalse();
        assertThat(rig.simulator.step(0, stream)).isTrue();
        assertThat(rig.streams.isFinished(0, first)).isTrue();
        assertThat(rig.read(address)).isEqualTo((byte) 1);
        assertThat(rig.simulator.step(0, stream)).isTrue();
        assertThat(rig.simulator.step(0, stream)).isFalse();
    }

    @Test
    void synchronisingRunsOnlyTheWorkThatItWaitsFor() {
        long producer = rig.pausedStream();
        long consumer = rig.pausedStream();
        rig.memory.fill(0, producer, address, 1, (byte) 1);
        rig.streams.waitFor(0, consumer, rig.record(producer));
        rig.memory.fill(0, producer, address, 1, (byte) 2);
        rig.memory.copy(0, consumer, address, address + 8, 1);
        assertThat(rig.simulator.step(0, consumer)).isFalse();
        rig.streams.synchronizeStream(0, consumer);
        assertThat(rig.read(address + 8)).isEqualTo((byte) 1);
        assertThat(rig.simulator.queuedWork(0, producer)).isEqualTo(1);
    }

    @Test
    void aRunningStreamGoesOnOnceTheOneItWaitsForIsResumed() {
        long producer = rig.pausedStream();
        long consumer = rig.streams.createStream(0, StreamPriority.HIGH);
        long event = rig.record(producer);
        rig.streams.waitFor(0, consumer, event);
        rig.streams.destroyEvent(0, event);
        rig.memory.fill(0, consumer, address, 1, (byte) 3);
        assertThat(rig.streams.isIdle(0, consumer)).isFalse();
        rig.simulator.resumeAll();
        assertThat(rig.read(address)).isEqualTo((byte) 3);
    }

    @Test
    void aLongChainOfWaitsNeedsNoDeepStack() {
        long last = rig.pausedStream();
        for (int i = 0; i < 20_000; i++) {
            long next = rig.pausedStream();
            rig.streams.waitFor(0, next, rig.record(last));
            last = next;
        }
        rig.streams.synchronizeStream(0, last);
        assertThat(rig.streams.isIdle(0, last)).isTrue();
    }

    @Test
    void whenLaggingEvenTheDefaultStreamWaitsToBeAsked() {
        Rig lagging = new Rig(Simulator.builder().lagging(true));
        long event = lagging.record(Simulator.DEFAULT_STREAM);
        assertThat(lagging.streams.isFinished(0, event)).isFalse();
        lagging.streams.synchronizeEvent(0, event);
        assertThat(lagging.streams.isFinished(0, event)).isTrue();
    }

    @Test
    void recordingCanReplaceTheHandle() {
        Rig replacing = new Rig(Simulator.builder().recordsToNewHandle(true));
        long old = replacing.record(0);
        assertThat(replacing.streams.record(0, old, 0)).isNotEqualTo(old);
        assertThat(replacing.simulator.liveEvents()).isEqualTo(1);
        assertThatThrownBy(() -> replacing.streams.isFinished(0, old)).hasMessageContaining("no event");
    }
}
