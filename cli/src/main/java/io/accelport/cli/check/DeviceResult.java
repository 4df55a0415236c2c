package io.accelport.cli.check;

import io.accelport.runtime.Device;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceProperties;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one device did.
 *
 * @param failure null if it passed
 */
record DeviceResult(
        DeviceId id,
        String name,
        long totalBytes,
        String driver,
        @Nullable String failure) {
    static DeviceResult test(Device device) {
        DeviceProperties properties = DeviceProperties.of("unknown", 0);
        String driver = "unknown";
        String failure = null;
        try {
            properties = device.properties();
            driver = device.driverName();
            Workload.run(device);
        } catch (RuntimeException | LinkageError | AssertionError e) {
            failure = Objects.requireNonNullElse(e.getMessage(), e.toString());
        }
        return new DeviceResult(device.id(), properties.name(), properties.totalBytes(), driver, failure);
    }

    boolean passed() {
        return failure == null;
    }

    String verdict() {
        return passed() ? "passed" : "failed";
    }
}
