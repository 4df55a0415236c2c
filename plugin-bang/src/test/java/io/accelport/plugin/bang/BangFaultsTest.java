package io.accelport.plugin.bang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.PluginUnderTest;
import io.accelport.vendortests.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CNRT reports most faults only as a failed call into CNDrv, which knows more. */
class BangFaultsTest implements PluginUnderTest {
    @Override
    public Vendor vendor() {
        return Vendor.BANG;
    }

    @Override
    public BackendProvider provider() {
        return new BangProvider();
    }

    @ParameterizedTest
    @ValueSource(ints = {100016, 100121})
    void everyCallThatMeetsAFaultLosesTheDeviceAndNamesTheDriversCode(int fault) {
        try (Rig rig = rig()) {
            List.of("stream", "event", "memory").forEach(rig::mayStrand);
            StreamProvider queues = rig.streams();
            rig.on(0, () -> {
                long queue = rig.stream(0);
                long event = queues.record(0, queues.createEvent(0, false), queue);
                long address = rig.memory().allocate(0, 2);
                rig.driver().loseDevice(0, fault);
                List<Runnable> calls = List.of(
                        () -> queues.synchronizeDevice(0),
                        () -> queues.synchronizeStream(0, queue),
                        () -> queues.synchronizeEvent(0, event),
                        () -> queues.isIdle(0, queue),
                        () -> queues.isFinished(0, event),
                        () -> queues.record(0, event, queue),
                        () -> queues.waitFor(0, queue, event),
                        () -> queues.createEvent(0, false),
                        () -> queues.createStream(0, StreamPriority.HIGH),
                        () -> rig.memory().allocate(0, 1),
                        () -> rig.memory().free(0, address, 2),
                        () -> rig.memory().fill(0, queue, address, 1, (byte) 1),
                        () -> rig.memory().copy(0, queue, address, address + 1, 1),
                        () -> rig.capability(PeerAccess.class).copyPeer(0, queue, 0, address, 1, address, 1));
                assertThat(calls)
                        .allSatisfy(call -> assertThatExceptionOfType(DeviceLostException.class)
                                .isThrownBy(call::run)
                                .withMessageContaining(Integer.toString(fault)));
            });
        }
    }

    @Test
    void aFailedCallOnAHealthyQueueDoesNotLoseTheDevice() {
        try (Rig rig = rig()) {
            long queue = rig.stream(0);
            rig.driver().failNext("cnrtQueueSync", BangErrors.DRIVER_CALL_FAILED);
            assertThatExceptionOfType(DriverException.class)
                    .isThrownBy(() -> rig.on(0, () -> rig.streams().synchronizeStream(0, queue)))
                    .withMessageContaining("632015");
        }
    }

    @Test
    void aLaunchThatTimesOutOnAFullQueueDoesNotLoseTheDevice() {
        try (Rig rig = rig()) {
            long kernel = rig.kernel(ModuleImage.of(), ModuleImage.RECORD);
            long queue = rig.stream(0);
            Runnable launch = () -> rig.on(
                    0,
                    () -> rig.capability(Kernels.class).launch(0, queue, kernel, LaunchShape.grid(1), new Arguments()));
            rig.driver().failAlways("cnInvokeKernel", 100122);
            assertThatExceptionOfType(DriverException.class).isThrownBy(launch::run);
            rig.driver().failNext("cnQueryQueue", 100060);
            assertThatExceptionOfType(DeviceLostException.class).isThrownBy(launch::run);
        }
    }

    @Test
    void knowsTheCodesForADriverThatIsGoneAndForResourcesThatRanOut() {
        try (Rig rig = rig()) {
            Runnable create = () -> rig.get(0, () -> rig.streams().createStream(0, StreamPriority.NORMAL));
            for (int code : new int[] {100003, 100053, 100061, 100081, 100202}) {
                rig.driver().failNext("cnrtQueueCreate", code);
                assertThatThrownBy(create::run)
                        .isInstanceOf(code == 100003 ? DeviceLostException.class : OutOfDeviceMemoryException.class);
            }
            for (int code : new int[] {0x08, 0x12, 0x33}) {
                rig.driver().failNext("cnclGetCliqueId", code);
                assertThatExceptionOfType(OutOfDeviceMemoryException.class)
                        .isThrownBy(() -> rig.on(
                                0, () -> rig.capability(Collectives.class).newGroupId(0)));
            }
        }
    }

    @Test
    void makesUntimedEventsOnRelease6Point0() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("version", 60_002))) {
            rig.on(0, () -> {
                long event = rig.streams().record(0, rig.streams().createEvent(0, false), rig.stream(0));
                rig.streams().synchronizeEvent(0, event);
                assertThat(rig.streams().isFinished(0, event)).isTrue();
                rig.streams().destroyEvent(0, event);
            });
        }
    }
}
