package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

@Tag("jdk25")
class ThreadBindingTest extends SimulatedTest {
    @Test
    void discoveryAndQuestionsOpenNoDevice() {
        open(model -> model.devices(2).onlyOnRequest(false));
        port.backends();
        port.devices().forEach(Device::properties);
        port.preferredDevice().driverName();
        assertThat(sim.openedDevices()).isEmpty();

        port.device("sim:1").newStream().close();
        assertThat(sim.openedDevices()).containsExactly(1);
    }

    @Test
    void aBufferAllocatedOnOneThreadIsCopiedAndClosedOnAFreshOne() {
        open(model -> model.devices(2));
        Device second = port.device("sim:1");
        DeviceBuffer[] buffer = new DeviceBuffer[1];
        onNewThread(() -> buffer[0] = second.defaultStream().allocate(1000)).join();
        assertThat(sim.bytesHeld(1)).isPositive();

        onNewThread(() -> {
                    second.defaultStream().copy(bytes(1000, 1), buffer[0]);
                    assertThat(download(second.defaultStream(), buffer[0])).isEqualTo(bytes(1000, 1));
                    buffer[0].close();
                })
                .join();
        second.memory().emptyCache();

        assertThat(sim.openedDevices()).containsExactly(1);
        assertThat(sim.bytesHeld()).isZero();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "virtual threads need Java 21")
    void virtualThreadsThatSleepInsideTheirGuardsReachTheRightDevices() throws Exception {
        open(model -> model.devices(4));
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        List<Future<?>> results = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            Device mine = port.device("sim:" + i % 4);
            byte[] bytes = bytes(256, i);
            results.add(threads.submit(() -> {
                try (Guard guard = mine.guard()) {
                    // The sleeps move the thread between carriers; no verdict rests on their length.
                    Thread.sleep(1);
                    DeviceStream stream = port.currentDevice().orElseThrow().currentStream();
                    assertThat(stream.device()).isSameAs(mine);
                    try (DeviceBuffer buffer = upload(stream, bytes)) {
                        Thread.sleep(1);
                        assertThat(download(stream, buffer)).isEqualTo(bytes);
                    }
                }
                return null;
            }));
        }
        for (Future<?> result : results) {
            result.get();
        }
        threads.shutdown();
    }

    @Test
    void aForeignBindingIsLeftAsItWasFoundEvenAfterAFailure() {
        open(model -> model.devices(2));
        try (Backend foreign = sim.provider().open(BackendContext.of(Map.of()))) {
            long token = foreign.devices().bind(1);
            DeviceBuffer buffer = device.defaultStream().allocate(8);
            assertThat(sim.boundDevice()).hasValue(1);

            sim.failNext(Call.FILL);
            assertThatThrownBy(() -> device.defaultStream().fill(buffer, (byte) 1))
                    .isInstanceOf(DriverException.class);
            assertThat(sim.boundDevice()).hasValue(1);
            foreign.devices().restore(token);
        }
    }

    @Test
    void guardsNestAndBindTheDriver() {
        open(model -> model.devices(2));
        Device other = port.device("sim:1");
        try (DeviceStream stream = device.newStream();
                Guard outer = stream.guard()) {
            assertThat(sim.boundDevice()).hasValue(0);
            try (Guard inner = other.guard()) {
                assertThat(sim.boundDevice()).hasValue(1);
                assertThat(port.currentDevice()).containsSame(other);
                assertThat(other.currentStream()).isSameAs(other.defaultStream());
                try (Guard back = device.guard()) {
                    assertThat(device.currentStream()).isSameAs(stream);
                }
            }
            assertThat(sim.boundDevice()).hasValue(0);
            assertThat(port.currentDevice()).containsSame(device);
        }
        assertThat(sim.boundDevice()).isEmpty();
        assertThat(port.currentDevice()).isEmpty();
        assertThat(device.currentStream()).isSameAs(device.defaultStream());
    }

    @Test
    void closingAnOuterGuardEndsTheOnesInsideIt() {
        open(model -> model.devices(2));
        Guard outer = device.guard();
        Guard inner = port.device("sim:1").guard();
        outer.close();
        assertThat(sim.boundDevice()).isEmpty();

        try (Guard later = device.guard()) {
            inner.close();
            outer.close();
            assertThat(port.currentDevice()).containsSame(device);
        }
    }

    @Test
    void aGuardThatChangesNothingMakesNoDriverCall() {
        open();
        try (Guard outer = device.guard()) {
            long binds = sim.calls(Call.BIND);
            device.guard().close();
            assertThat(sim.calls(Call.BIND)).isEqualTo(binds);
            assertThat(port.currentDevice()).containsSame(device);
        }
    }

    @Test
    void anotherThreadCannotCloseAGuard() {
        open();
        try (Guard guard = device.guard()) {
            assertThatThrownBy(onNewThread(guard::close)::join).hasCauseInstanceOf(BadArgumentException.class);
            assertThat(sim.boundDevice()).hasValue(0);
        }
    }
}
