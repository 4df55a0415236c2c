package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Call;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream waits for the work on a buffer that it uses, and for nothing else. */
class ResidentBuffersTest extends SimulatedTest {
    @ParameterizedTest
    @ValueSource(strings = {"stream", "device", "event", "future", "poll", "close", "download", "other stream"})
    void finishedWeightsCostNoDriverCallHoweverTheirEndWasLearned(String how) {
        open();
        DeviceStream loader = device.newStream();
        List<DeviceBuffer> weights = weights(loader);
        switch (how) {
            case "stream" -> loader.synchronize();
            case "device" -> device.synchronize();
            case "event" -> loader.record().synchronize();
            case "future" -> loader.completion().join();
            case "poll" -> assertThat(loader.isIdle()).isTrue();
            case "close" -> loader.close();
            case "download" -> download(loader, loader.allocate(8));
            default -> {
                DeviceStream other = device.newStream();
                other.waitFor(loader);
                other.synchronize();
            }
        }
        stall(how.equals("close") ? device.newStream() : loader);
        DeviceStream request = device.newStream();
        DeviceBuffer out = request.allocate(64);

        long before = orderingCalls();
        weights.forEach(weight -> request.copy(weight, out));

        assertThat(orderingCalls()).isEqualTo(before);
        assertThat(request.isIdle()).isTrue();
    }

    @Test
    void weightsThatNobodyWaitedForCostOneWaitAndThenOneQuery() {
        open();
        List<DeviceBuffer> weights = weights(device.defaultStream());

        for (int i = 0; i < 10; i++) {
            DeviceStream request = device.newStream();
            DeviceBuffer out = request.allocate(64);
            weights.forEach(weight -> request.copy(weight, out));
        }

        assertThat(sim.calls(Call.WAIT_FOR)).isEqualTo(1);
        assertThat(orderingCalls()).isEqualTo(3);
    }

    @Test
    void aReadDoesNotWaitForAReadButALaterWriteDoes() {
        open();
        DeviceStream home = device.newStream();
        DeviceBuffer weight = upload(home, bytes(64, 1));
        DeviceBuffer seen = home.allocate(64);
        home.synchronize();
        sim.pause(0, home.nativeHandle());
        home.copy(weight, seen);
        DeviceStream request = device.newStream();

        request.copy(weight, request.allocate(64));
        assertThat(request.isIdle()).isTrue();
        request.fill(weight, (byte) 0);
        request.synchronize();

        assertThat(download(home, seen)).isEqualTo(bytes(64, 1));
    }

    @Test
    void aWriteAfterTheLastWaitIsStillWaitedFor() {
        open(model -> model.lagging(true));
        DeviceStream home = device.newStream();
        DeviceBuffer buffer = upload(home, bytes(64, 1));
        home.synchronize();
        home.fill(buffer, (byte) 2);

        assertThat(download(device.newStream(), buffer)).containsOnly(2);
    }

    @Test
    void aWriteThatRacedWithAWaitIsStillWaitedFor() {
        open(model -> model.lagging(true));
        DeviceStream home = device.newStream();
        DeviceBuffer buffer = home.allocate(64);
        sim.beforeNext(Call.FILL, () -> onNewThread(home::synchronize).join());
        home.fill(buffer, (byte) 2);

        assertThat(download(device.newStream(), buffer)).containsOnly(2);
    }

    @Test
    void aThirdStreamsWriteThatTheOwnStreamWaitedForIsWaitedFor() {
        open(model -> model.lagging(true));
        DeviceStream home = device.newStream();
        DeviceBuffer buffer = home.allocate(64);
        home.synchronize();
        DeviceStream writer = device.newStream();
        writer.fill(buffer, (byte) 3);
        home.waitFor(writer);

        assertThat(download(device.newStream(), buffer)).containsOnly(3);
    }

    @Test
    void aBufferThatNativeCodeMayUseWaitsForAllOfItsStream() {
        open();
        DeviceStream home = pausedStream();
        DeviceBuffer buffer = home.allocate(64);
        home.synchronize();
        assertThat(buffer.address()).isNotZero();
        stall(home);

        DeviceStream request = device.newStream();
        request.copy(buffer, request.allocate(64));

        assertThat(request.isIdle()).isFalse();
    }

    @Test
    void aCopyFromAnotherDeviceDoesNotWaitForTheNextUserOfTheLoadersStream() {
        open(model -> model.devices(2));
        DeviceBuffer weight;
        try (DeviceStream loader = device.newStream()) {
            weight = upload(loader, bytes(64, 1));
        }
        stall(device.newStream());

        DeviceStream far = port.device("sim:1").newStream();
        DeviceBuffer copy = far.allocate(64);
        far.copy(weight, copy);

        assertThat(far.isIdle()).isTrue();
        assertThat(download(far, copy)).isEqualTo(bytes(64, 1));
    }

    @Test
    void aBufferThatThousandsOfRequestsUsedWaitsForFewWhenItCloses() {
        open();
        DeviceBuffer weight = upload(device.defaultStream(), bytes(64, 1));
        for (int burst = 0; burst < 20; burst++) {
            List<DeviceStream> requests =
                    IntStream.range(0, 100).mapToObj(i -> device.newStream()).toList();
            requests.forEach(request -> request.recordUse(weight));
            requests.forEach(DeviceStream::close);
        }

        long before = sim.calls(Call.RECORD);
        weight.close();

        assertThat(sim.calls(Call.RECORD) - before).isLessThanOrEqualTo(200);
    }

    private static List<DeviceBuffer> weights(DeviceStream loader) {
        return IntStream.range(0, 50)
                .mapToObj(i -> loader.allocate(64))
                .peek(it -> loader.fill(it, (byte) 1))
                .toList();
    }

    private void stall(DeviceStream stream) {
        sim.pause(0, stream.nativeHandle());
        stream.fill(stream.allocate(64), (byte) 2);
    }

    private long orderingCalls() {
        return sim.calls(Call.WAIT_FOR)
                + sim.calls(Call.RECORD)
                + sim.calls(Call.IS_FINISHED)
                + sim.calls(Call.IS_IDLE);
    }
}
