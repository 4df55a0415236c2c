package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundsOfGrowthTest extends SimulatedTest {
    private static final int MANY = 3000;

    private DeviceMonitor monitor() {
        return port.monitors().get(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"host buffer", "array"})
    void copiesThatNobodyWaitsForLeaveNothingBehind(String source) {
        open();
        DeviceStream stream = device.newStream();
        DeviceBuffer buffer = stream.allocate(64);
        HostBuffer host = device.allocateHost(64);
        for (int i = 0; i < MANY; i++) {
            if (source.equals("array")) {
                stream.copy(new byte[64], buffer);
            } else {
                stream.copy(host, buffer);
            }
        }
        assertThat(sim.liveEvents()).isLessThan(10).isEqualTo(monitor().events());
        assertThat(sim.pinnedBytesHeld()).isLessThan(10 * 512);
    }

    @Test
    void copiesBehindAStalledStreamShareEventsAndAreAllReleased() {
        open();
        DeviceStream stream = pausedStream();
        DeviceBuffer buffer = stream.allocate(64);
        for (int i = 0; i < MANY; i++) {
            try (HostBuffer host = device.allocateHost(64)) {
                stream.copy(host, buffer);
            }
        }
        assertThat(sim.liveEvents()).isLessThan(300);
        assertThat(monitor().hostCachedBytes()).isZero();

        stream.synchronize();
        assertThat(monitor().hostCachedBytes()).isEqualTo(MANY * 512L);
    }

    @Test
    void aBurstOfEventsIsNotKept() {
        open();
        DeviceStream stream = device.newStream();
        Stream.generate(stream::record).limit(MANY).toList().forEach(DeviceEvent::close);
        assertThat(sim.liveEvents()).isEqualTo(512).isEqualTo(monitor().events());
    }

    @Test
    void aCancelledFutureGivesItsEventBackAtOnce() {
        open();
        DeviceStream stream = pausedStream();
        for (int i = 0; i < MANY; i++) {
            stream.completion().cancel(false);
            Eventually.holds(() -> monitor().pendingFutures() == 0);
        }
        assertThat(sim.liveEvents()).isLessThan(10);
    }

    @Test
    void aWaitPollsNothingOfOtherStreams() {
        open();
        HostBuffer host = device.allocateHost(64);
        for (int i = 0; i < 50; i++) {
            DeviceStream stalled = pausedStream();
            stalled.copy(host, stalled.allocate(64));
        }
        DeviceStream stream = device.newStream();
        long before = sim.calls(Call.IS_FINISHED);

        stream.synchronize();
        stream.record().synchronize();
        assertThat(sim.calls(Call.IS_FINISHED)).isEqualTo(before);

        device.allocateHost(MIB);
        assertThat(sim.calls(Call.IS_FINISHED) - before).isLessThanOrEqualTo(8);
    }

    @Test
    void theFuturesOfOneStreamsEventsArePolledOldestFirst() {
        open();
        DeviceStream stream = pausedStream();
        DeviceBuffer buffer = stream.allocate(1);
        List<DeviceEvent> events = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            stream.fill(buffer, (byte) i);
            events.add(stream.record());
        }
        CompletableFuture<Void> last = events.get(2).completion();
        CompletableFuture<Void> first = events.get(0).completion();

        sim.step(0, stream.nativeHandle());

        first.join();
        assertThat(last).isNotDone();
    }

    @Test
    void manyUploadsOnALaggingStreamPinABoundedAmount() {
        open(model -> model.lagging(true).backed(false));
        DeviceStream stream = device.newStream();
        DeviceBuffer buffer = stream.allocate(MIB);
        byte[] bytes = new byte[MIB];
        for (int i = 0; i < 100; i++) {
            stream.copy(bytes, buffer);
        }
        assertThat(sim.pinnedBytesHeld()).isEqualTo(64 * MIB);
    }

    @Test
    void theCacheEvictsWhatHasBeenUnusedLongest() {
        open(model -> model, options -> options.hostCacheLimit(3 * MIB));
        HostBuffer old = device.allocateHost(2 * MIB);
        HostBuffer recent = device.allocateHost(2 * MIB);
        long address = recent.address();
        old.close();
        recent.close();

        Eventually.holds(() -> sim.pinnedBytesHeld() == 2 * MIB);
        assertThat(device.allocateHost(2 * MIB).address()).isEqualTo(address);
    }

    @Test
    void theBudgetEvictsThenStopsRoundingThenRefuses() {
        open(model -> model, options -> options.hostMemoryBudget(4 * MIB));
        device.allocateHost(2 * MIB).close();
        device.allocateHost(MIB);
        device.allocateHost(3 * MIB);

        assertThatThrownBy(() -> device.allocateHost(1))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessageContainingAll("budget of 4.00 MiB", "hostMemoryBudget");
        assertThat(sim.pinnedBytesHeld()).isEqualTo(4 * MIB).isEqualTo(monitor().hostReservedBytes());
        assertThat(sim.calls(Call.SYNCHRONIZE_DEVICE)).isZero();
    }

    @Test
    void concurrentCopiesLargerThanTheBudgetWaitForRoom() {
        int budget = 64 << 10;
        open(model -> model.lagging(true), options -> options.hostMemoryBudget(budget));
        IntStream.range(0, 6)
                .mapToObj(seed -> onNewThread(() -> {
                    DeviceStream stream = device.newStream();
                    byte[] bytes = bytes(5 * budget + seed, seed);
                    assertThat(ByteBuffer.wrap(download(stream, upload(stream, bytes))))
                            .isEqualTo(ByteBuffer.wrap(bytes));
                    assertThat(sim.pinnedBytesHeld()).isLessThanOrEqualTo(budget);
                }))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
