package io.accelport.plugin.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The runtime's use of special stream handles and of page mappings, on the fake driver. */
class StreamsAndPagesTest {
    private final DriverDouble driver = DriverDouble.of(Vendor.CUDA);
    private final Accelport port = Accelport.open(options -> options.onlyGivenProviders()
            .provider(new CudaProvider())
            .settings("backend:stitched")
            .backendOption("cuda", "library", driver.library().toString()));
    private final Device device = port.device("cuda:0");

    @AfterEach
    void close() {
        try (driver) {
            port.close();
            driver.assertClean();
        }
    }

    @Test
    void theLegacyStreamIsTheDefaultStreamAndOutlivesItsBorrowing() {
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (DeviceStream legacy = device.borrowStream(1, () -> released.complete(null))) {
            assertThat(legacy.nativeHandle()).isEqualTo(device.defaultStream().nativeHandle());
        }

        released.join();
        device.defaultStream().allocate(8).close();
    }

    @Test
    void thePerThreadStreamCannotBeBorrowed() {
        assertThatThrownBy(() -> device.borrowStream(2, () -> {}))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("per-thread");
    }

    @Test
    void aRunOfPagesTakesOneAccessCallAndOneWait() {
        DeviceBuffer buffer = device.defaultStream().allocate(32 << 20);
        assertThat(driver.calls("cuMemMap")).isEqualTo(16);
        assertThat(driver.calls("cuMemSetAccess")).isEqualTo(1);

        buffer.close();
        long waits = driver.calls("cuCtxSynchronize");
        device.memory().emptyCache();

        assertThat(driver.calls("cuMemUnmap")).isEqualTo(16);
        assertThat(driver.calls("cuCtxSynchronize") - waits).isEqualTo(1);
    }
}
