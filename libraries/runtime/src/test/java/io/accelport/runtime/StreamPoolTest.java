package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Call;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamPoolTest extends SimulatedTest {
    @Test
    void aCancelledRequestsStreamIsHandedOutAgainOnlyOnceItsWorkHasFinished() {
        open();
        long cancelled = cancelRequest();

        DeviceStream next = device.newStream();
        assertThat(next.isIdle()).isTrue();
        assertThat(next.nativeHandle()).isNotEqualTo(cancelled);
        sim.resumeAll();

        assertThat(device.newStream().nativeHandle()).isEqualTo(cancelled);
    }

    @Test
    void aClosedStreamThatATransferStillUsesIsNotHandedOut() {
        open();
        DeviceStream stream = device.newStream();
        long handle = stream.nativeHandle();
        Transfer transfer = stream.prepareToReceive(stream.allocate(64));
        stream.close();

        assertThat(device.newStream().nativeHandle()).isNotEqualTo(handle);
        transfer.close();
        assertThat(device.newStream().nativeHandle()).isEqualTo(handle);
    }

    @Test
    void aBurstLeavesFewStreamsAndTheNextBurstGetsAllItsMemory() {
        open();
        for (int burst = 0; burst < 3; burst++) {
            List<DeviceStream> streams = streams(100);
            streams.forEach(stream -> stream.allocate(512).close());
            streams.forEach(DeviceStream::close);
            assertThat(sim.liveStreams()).isEqualTo(32);
        }

        assertThat(sim.calls(Call.ALLOCATE)).isEqualTo(100);
        assertThat(sim.calls(Call.FREE))
                .as("frees, which would wait for the device")
                .isZero();
        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
    }

    @Test
    void aBufferOutlivesItsDestroyedStream() {
        open();
        List<DeviceStream> streams = streams(40);
        DeviceBuffer buffer = upload(streams.get(0), bytes(64, 1));
        streams.forEach(DeviceStream::close);

        assertThat(download(device.defaultStream(), buffer)).isEqualTo(bytes(64, 1));
        buffer.close();
        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
    }

    @Test
    void streamsThatAreClosedWithWorkAreBoundedAndEachNewOneAsksAboutFew() {
        open(model -> model.capacity(8L << 30).backed(false));
        for (int i = 0; i < 1200; i++) {
            cancelRequest();
        }

        assertThat(sim.liveStreams()).isEqualTo(1024);
        assertThat(sim.calls(Call.IS_IDLE)).isLessThan(8 * 1200);
        device.synchronize();
        assertThat(sim.liveStreams()).isEqualTo(32);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "backend:shared", "backend:stitched"})
    void anAllocationQueriesFewEventsHoweverManyStreamsHoldFreesBack(String settings) {
        open(model -> model, options -> options.settings(settings));
        DeviceStream idle = device.defaultStream();
        for (DeviceStream busy : streams(200)) {
            sim.pause(0, busy.nativeHandle());
            try (DeviceBuffer own = busy.allocate(512);
                    DeviceBuffer lent = idle.allocate(512)) {
                busy.copy(lent, own);
            }
        }
        idle.allocate(512).close();

        long before = sim.calls(Call.IS_FINISHED);
        idle.allocate(512);

        assertThat(sim.calls(Call.IS_FINISHED) - before).isBetween(1L, 8L);
    }

    @Test
    void aBlockIsReusedAsSoonAsItsStreamWasWaitedForAmongManyBusyOnes() {
        open();
        List<DeviceStream> streams = streams(50);
        List<DeviceBuffer> buffers =
                streams.stream().map(it -> device.defaultStream().allocate(512)).toList();
        long address = buffers.get(30).rawAddress();
        for (int i = 0; i < streams.size(); i++) {
            sim.pause(0, streams.get(i).nativeHandle());
            streams.get(i).fill(buffers.get(i), (byte) 1);
            buffers.get(i).close();
        }

        streams.get(30).synchronize();

        assertThat(device.defaultStream().allocate(512).address()).isEqualTo(address);
    }

    @Test
    void statisticsStayExactWhileManyStreamsComeAndGo() {
        open();
        for (int burst = 0; burst < 3; burst++) {
            List<DeviceStream> streams = streams(60);
            List<DeviceBuffer> buffers =
                    streams.stream().map(stream -> stream.allocate(512)).toList();
            buffers.forEach(DeviceBuffer::close);
            streams.forEach(stream -> stream.allocate(1024).close());
            streams.forEach(DeviceStream::close);
            device.memory().emptyCache();
        }

        var allocated = device.memory().stats().allocatedBytes();
        assertThat(List.of(allocated.current(), allocated.peak(), allocated.added()))
                .containsExactly(0L, 60L * 512, 180L * 1536);
    }

    @Test
    void theLargestCachedBlockIsKnownAmongStreamsThatAreNoLongerVisited() {
        open();
        List<DeviceStream> streams = streams(20);
        streams.forEach(stream -> stream.allocate(512).close());
        streams.get(7).allocate(30 * MIB).close();
        for (int visit = 0; visit < 3; visit++) {
            assertThat(device.memory().largestCachedBlock()).isEqualTo(30 * MIB);
        }

        streams.get(7).allocate(30 * MIB);

        assertThat(device.memory().largestCachedBlock()).isEqualTo(2 * MIB);
    }

    private List<DeviceStream> streams(int count) {
        return IntStream.range(0, count).mapToObj(i -> device.newStream()).toList();
    }

    private long cancelRequest() {
        try (DeviceStream stream = pausedStream();
                DeviceBuffer buffer = stream.allocate(64)) {
            stream.fill(buffer, (byte) 1);
            return stream.nativeHandle();
        }
    }
}
