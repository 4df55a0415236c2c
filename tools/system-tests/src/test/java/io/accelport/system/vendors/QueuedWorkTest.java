package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.DeviceLostException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The runtime and a plugin together, while the device is behind. */
class QueuedWorkTest {
    /** Large enough for a segment of its own, which emptying the cache gives back. */
    private static final int SEGMENT_BYTES = 66 << 20;

    private static final long AN_HOUR_IN_MICROS = 3_600_000_000L;

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void aCopyFinishesBeforeItsClosedSourceGoesBackToADriverWhoseFreeDoesNotWait(Plugin plugin) {
        byte[] data = randomBytes(4096);
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = plugin.open(driver);
                    DeviceStream stream = plugin.device(port, 0).newStream();
                    DeviceBuffer target = stream.allocate(data.length)) {
                DeviceBuffer source = stream.allocate(SEGMENT_BYTES);
                long address = source.address();
                driver.write(address, data);
                driver.pause();
                stream.copy(source.slice(0, data.length), target);
                source.close();

                CompletableFuture<Void> emptied = CompletableFuture.runAsync(
                        () -> stream.device().memory().emptyCache(), task -> new Thread(task).start());
                try {
                    assertThat(driver.awaitBlockedCaller(60_000))
                            .as("emptying the cache waits")
                            .isTrue();
                    assertThat(driver.deviceOf(address)).isZero();
                } finally {
                    driver.resume();
                    emptied.join();
                }

                assertThat(driver.read(target.address(), data.length)).isEqualTo(data);
                assertThat(driver.deviceOf(address)).isEqualTo(-1);
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void oddSlicesCrossStreamsAndDevicesThatRunOnlyWhatIsWaitedFor(Plugin plugin) {
        byte[] data = randomBytes(1001);
        byte[] result = new byte[997];
        try (DriverDouble driver = DriverDouble.builder(plugin.vendor())
                .set("lag_micros", AN_HOUR_IN_MICROS)
                .build()) {
            try (Accelport port = plugin.open(driver);
                    DeviceStream first = plugin.device(port, 0).newStream();
                    DeviceStream second = plugin.device(port, 0).newStream();
                    DeviceStream far = plugin.device(port, 1).newStream();
                    DeviceBuffer uploaded = first.allocate(data.length);
                    DeviceBuffer moved = second.allocate(data.length);
                    DeviceBuffer arrived = far.allocate(data.length)) {
                first.copy(data, uploaded);
                second.waitFor(first);
                second.copy(uploaded.slice(3, 997), moved.slice(1, 997));
                far.waitFor(second);
                far.copy(moved.slice(1, 997), arrived.slice(2, 997));
                far.copy(arrived.slice(2, 997), result);
            }

            assertThat(result).isEqualTo(Arrays.copyOfRange(data, 3, 1000));
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void anIllegalAccessLosesOneDeviceWithTheVendorsCodeAndSparesTheOther(Plugin plugin) {
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = plugin.open(driver)) {
                Device lost = plugin.device(port, 0);
                lost.defaultStream().allocate(8).close();
                driver.loseDevice(0);

                assertThatThrownBy(lost::synchronize)
                        .isInstanceOf(DeviceLostException.class)
                        .hasMessageContainingAll(
                                lost.toString(),
                                Integer.toString(plugin.vendor().illegalAccess()));
                assertThatThrownBy(() -> lost.defaultStream().allocate(8)).isInstanceOf(DeviceLostException.class);
                plugin.device(port, 1).defaultStream().allocate(8).close();
            }
            assertThat(driver.usedBytes(1)).isZero();
            assertThat(driver.violations()).isEmpty();
        }
    }

    private static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }
}
