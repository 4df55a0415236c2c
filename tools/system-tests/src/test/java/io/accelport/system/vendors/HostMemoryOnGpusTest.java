package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Pinned memory and background calls, on the fake drivers of CUDA and HIP. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostMemoryOnGpusTest {
    private static final int INVALID_VALUE = 1;

    static Stream<Plugin> gpus() {
        return Plugin.all().filter(plugin -> plugin.vendor() == Vendor.CUDA || plugin.vendor() == Vendor.HIP);
    }

    @ParameterizedTest
    @MethodSource("gpus")
    void copiesWithDirectBuffersAreQueuedWhileTheDeviceStands(Plugin plugin) {
        ByteBuffer source = ByteBuffer.allocateDirect(8).putLong(0, 42);
        ByteBuffer target = ByteBuffer.allocateDirect(8);
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = plugin.open(driver);
                    DeviceStream stream = plugin.device(port, 0).newStream();
                    DeviceBuffer buffer = stream.allocate(8)) {
                driver.pause();
                try {
                    stream.copy(source, buffer);
                    stream.copy(buffer, target);
                    assertThat(stream.isIdle()).isFalse();
                    assertThat(port.monitors().stream().mapToLong(monitor -> monitor.hostStagingBytes()))
                            .contains(2 * 512L);
                } finally {
                    driver.resume();
                }
                stream.synchronize();
                assertThat(target.getLong(0)).isEqualTo(42);
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource("gpus")
    void aPinThatIsRefusedAsInvalidEmptiesTheCacheAndIsTriedAgain(Plugin plugin) {
        String pin = plugin.vendor() == Vendor.CUDA ? "cuMemHostAlloc" : "hipHostMalloc";
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = plugin.open(driver)) {
                Device device = plugin.device(port, 0);
                device.allocateHost(1 << 20).close();
                driver.failNext(pin, INVALID_VALUE);
                try (HostBuffer host = device.allocateHost(2 << 20)) {
                    assertThat(port.monitors().get(0).hostReservedBytes()).isEqualTo(host.size());
                }

                driver.failAlways(pin, INVALID_VALUE);
                assertThatThrownBy(() -> device.allocateHost(4 << 20))
                        .isInstanceOf(OutOfDeviceMemoryException.class)
                        .hasMessageContainingAll("cannot pin 4.00 MiB", pin);
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource("gpus")
    void backgroundCallsLeaveAnotherLibrarysCaptureAlone(Plugin plugin) {
        String query = plugin.vendor() == Vendor.CUDA ? "cuEventQuery" : "hipEventQuery";
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = Accelport.open(
                            options -> plugin.configure(options, driver).hostCacheLimit(0));
                    DeviceStream stream = plugin.device(port, 0).newStream();
                    DeviceBuffer buffer = stream.allocate(8)) {
                driver.pause();
                stream.copy(new byte[8], buffer);
                CompletableFuture<Void> future = stream.completion();
                driver.set("foreign_capture", 1);
                for (long before = driver.calls(query); driver.calls(query) == before; ) {
                    LockSupport.parkNanos(200_000);
                }
                driver.resume();
                future.join();
                while (port.monitors().get(0).hostReservedBytes() > 0) {
                    LockSupport.parkNanos(200_000);
                }
                driver.set("foreign_capture", 0);
            }
            driver.assertClean();
        }
    }
}
