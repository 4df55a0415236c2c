package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FailureTest extends SimulatedTest {
    @Test
    void aLostDeviceKeepsItsFirstCauseTellsListenersOnceAndIsNeverRetried() {
        open(model -> model.devices(2));
        List<Device> lost = new CopyOnWriteArrayList<>();
        port.onDeviceLost((which, failure) -> lost.add(which));
        device.memory().setSpillHandler((bytes, attempt) -> {
            throw new AssertionError("a lost device is not out of memory");
        });
        DeviceStream stream = device.newStream();
        DeviceBuffer live = stream.allocate(64);
        stream.allocate(4096).close();

        sim.injectIllegalAccess(0);
        DriverError first = catchThrowableOfType(DeviceLostException.class, stream::synchronize)
                .driverError()
                .orElseThrow();
        long binds = sim.calls(Call.BIND);
        DeviceLostException later = catchThrowableOfType(DeviceLostException.class, () -> stream.allocate(4096));
        assertThatThrownBy(() -> stream.allocate(1L << 40)).isInstanceOf(DeviceLostException.class);
        assertThatThrownBy(() -> stream.fill(live, (byte) 0)).isInstanceOf(DeviceLostException.class);
        assertThat(stream.completion()).isCompletedExceptionally();
        live.close();
        stream.close();

        assertThat(first.device()).isEqualTo("sim:0");
        assertThat(later.driverError()).containsSame(first);
        assertThat(later).hasMessageContainingAll("sim:0 is lost", first.call(), first.text());
        assertThat(sim.calls(Call.BIND)).isEqualTo(binds);
        assertThat(device.isLost()).isTrue();
        assertThat(download(
                        port.device("sim:1").defaultStream(),
                        upload(port.device("sim:1").defaultStream(), bytes(8, 1))))
                .isEqualTo(bytes(8, 1));
        port.close();
        assertThat(lost).containsExactly(device);
    }

    @Test
    void aPendingCompletionFailsWithItsDevice() {
        open();
        DeviceStream stream = pausedStream();
        CompletableFuture<Void> completion = stream.completion();
        sim.injectIllegalAccess(0);
        assertThatThrownBy(completion::join).hasCauseInstanceOf(DeviceLostException.class);
    }

    @Test
    void runningOutOfMemoryIsRecoverable() {
        open(model -> model.capacity(100 * MIB));
        DeviceStream stream = device.defaultStream();
        DeviceBuffer first = stream.allocate(80 * MIB);
        assertThatThrownBy(() -> stream.allocate(40 * MIB))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessageContainingAll("sim:0 is out of memory", "40.00 MiB");
        assertThatThrownBy(() -> stream.allocate(Long.MAX_VALUE)).isInstanceOf(OutOfDeviceMemoryException.class);

        first.close();
        assertThat(stream.allocate(90 * MIB).size()).isEqualTo(90 * MIB);
    }

    @Test
    void aPluginsOwnBugIsReportedWithItsDevice() {
        open();
        sim.beforeNext(Call.CREATE_STREAM, () -> {
            throw new NoClassDefFoundError("acme/Missing");
        });
        assertThatThrownBy(device::newStream)
                .isInstanceOf(DriverException.class)
                .hasMessageContainingAll("sim:0", "acme/Missing");
        assertThat(device.newStream().isIdle()).isTrue();
    }

    @Test
    void stagingMemoryOutlivesACopyWhoseEventCannotBeRecorded() {
        open(model -> model.lagging(true));
        DeviceStream stream = device.newStream();
        sim.failNext(Call.RECORD);
        DeviceBuffer first = upload(stream, bytes(100, 1));
        upload(stream, bytes(100, 2));
        assertThat(download(stream, first)).isEqualTo(bytes(100, 1));
    }

    @Test
    void anErrorFromAPluginThatIsBeingPolledFailsTheFuture() {
        open();
        sim.beforeNext(Call.IS_FINISHED, () -> {
            throw new AssertionError("the plugin's own check");
        });

        assertThatThrownBy(device.defaultStream().completion()::join).hasMessageContaining("the plugin's own check");
        device.defaultStream().completion().join();
    }
}
