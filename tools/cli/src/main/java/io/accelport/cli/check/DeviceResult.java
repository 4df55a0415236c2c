package io.accelport.cli.check;

import io.accelport.conformance.internal.rig.JvmSignals;
import io.accelport.runtime.Device;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceProperties;
import java.util.List;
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
        boolean triedKernel,
        GemmResult gemm,
        @Nullable String failure) {
    static DeviceResult test(Device device) {
        DeviceProperties properties = DeviceProperties.of("unknown", 0);
        String driver = "unknown";
        String failure = null;
        boolean triedKernel = false;
        GemmResult gemm = GemmResult.NOT_ASKED;
        try {
            properties = device.properties();
            driver = device.driverName();
            triedKernel = Workload.selfTestImage(device).isPresent();
            Workload.run(device);
            gemm = GemmResult.of(device);
            failure = JvmSignals.report()
                    .flatMap(JvmSignals::replacedIn)
                    .map(replaced -> "A driver in this process has replaced the JVM's signal handlers: " + replaced
                            + ". A busy JVM would crash. Update its plugin, or start Java with LD_PRELOAD set to the"
                            + " lib/libjsig.so of its JDK.")
                    .orElse(null);
        } catch (RuntimeException | LinkageError | AssertionError e) {
            failure = Objects.requireNonNullElse(e.getMessage(), e.toString());
        }
        return new DeviceResult(
                device.id(), properties.name(), properties.totalBytes(), driver, triedKernel, gemm, failure);
    }

    boolean passed() {
        return failure == null;
    }

    List<String> workload() {
        return triedKernel ? List.of("copies", "kernel") : List.of("copies");
    }

    String verdict() {
        return passed() ? "passed" : "failed";
    }
}
