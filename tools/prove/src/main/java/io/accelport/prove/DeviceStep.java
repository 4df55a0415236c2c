package io.accelport.prove;

import io.accelport.registry.BackendState;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceProperties;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Collectors;

/** Finds the device and says what it is. The detail of its outcome is the backend's type. */
final class DeviceStep {
    private DeviceStep() {}

    static Outcome run(String type) {
        try (Accelport port = Accelport.open()) {
            Device device = type.isEmpty() ? port.preferredDevice() : port.device(type + ":0");
            String found = device.id().type().name();
            // A report on the host would hide that the card's driver was not found.
            if (type.isEmpty() && found.equals("host")) {
                return Outcome.failed("only the host backend works here. accelport check says why these do not: "
                        + port.backends().stream()
                                .filter(backend -> backend.state() != BackendState.ACTIVE)
                                .flatMap(backend -> backend.info().stream())
                                .filter(info -> !info.onlyOnRequest())
                                .map(info -> info.type().name())
                                .collect(Collectors.joining(", ")));
            }
            DeviceProperties properties = device.properties();
            return Outcome.passed(found)
                    .with(List.of(
                            List.of("Device", properties.name()),
                            List.of("Architecture", properties.architecture().orElse("not reported")),
                            List.of("Memory", ByteSizes.format(properties.totalBytes())),
                            List.of(
                                    "Devices of this type",
                                    Integer.toString(
                                            port.devices(device.id().type()).size())),
                            List.of("Driver", device.driverName()),
                            List.of(
                                    "Plugin",
                                    device.backend().name() + " "
                                            + device.backend().version()),
                            List.of("Java", System.getProperty("java.vendor") + " " + Runtime.version()),
                            List.of(
                                    "System",
                                    System.getProperty("os.name") + " " + System.getProperty("os.version") + " "
                                            + System.getProperty("os.arch"))));
        }
    }

    /** Returns a new instance of the best provider of a type. */
    static BackendProvider provider(String type) {
        return ServiceLoader.load(BackendProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.info().type().name().equals(type))
                .max(Comparator.comparingInt(provider -> provider.info().rank()))
                .orElseThrow();
    }
}
