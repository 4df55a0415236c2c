package io.accelport.cli.check;

import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.registry.BackendState;
import io.accelport.registry.BackendStatus;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.ByteSizes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What {@code check} found, for people and for scripts.
 *
 * @param error why the device that was asked for cannot be used, or null
 */
record CheckReport(
        List<BackendStatus> backends,
        List<DeviceResult> devices,
        @Nullable String error) {
    boolean passed() {
        return error == null && devices.stream().allMatch(DeviceResult::passed);
    }

    Map<String, ?> toJson() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("backends", backends.stream().map(this::toJson).toList());
        json.put("error", error);
        return json;
    }

    private Map<String, ?> toJson(BackendStatus backend) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("type", typeOf(backend));
        json.put("name", backend.name());
        json.put("version", backend.info().map(BackendInfo::version));
        json.put("source", backend.source());
        json.put("state", backend.state());
        json.put("reason", backend.reason());
        json.put("devices", devicesOf(backend).stream().map(CheckReport::toJson).toList());
        return json;
    }

    private static Map<String, ?> toJson(DeviceResult device) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("id", device.id().toString());
        json.put("name", device.name());
        json.put("total_bytes", device.totalBytes());
        json.put("driver", device.driver());
        json.put("workload", device.workload());
        json.put("gemm", device.gemm().name());
        json.put("gemm_reason", device.gemm().reason());
        json.put("self_test", device.verdict());
        json.put("failure", device.failure());
        return json;
    }

    void print(Terminal terminal) {
        Table providers = new Table("Type", "Backend", "Version", "State");
        for (BackendStatus backend : backends) {
            providers.row(
                    typeOf(backend).orElse("-"),
                    backend.name(),
                    backend.info().map(BackendInfo::version).orElse("-"),
                    stateOf(backend));
        }
        terminal.print(providers);
        for (BackendStatus backend : backends) {
            if (backend.state() != BackendState.ACTIVE) {
                terminal.print("\n" + Text.oneLine(backend.name()) + " is " + stateOf(backend) + ". "
                        + Text.oneLine(backend.reason()));
                if (backend.state() == BackendState.BROKEN) {
                    terminal.print("It is from " + Text.oneLine(backend.source()) + ".");
                }
            }
        }
        if (!devices.isEmpty()) {
            printDevices(terminal);
        }
    }

    private void printDevices(Terminal terminal) {
        Table table = new Table("Device", "Name", "Memory", "Driver", "Matrix products", "Workload", "Self-test")
                .alignRight(2);
        devices.forEach(it -> table.row(
                it.id(),
                it.name(),
                ByteSizes.format(it.totalBytes()),
                it.driver(),
                Objects.requireNonNullElse(it.gemm().name(), "none"),
                String.join(", ", it.workload()),
                it.verdict()));
        terminal.print("");
        terminal.print(table);
        printGemmReasons(terminal);
        for (DeviceResult device : devices) {
            if (device.failure() != null) {
                terminal.print("\n" + device.id() + " failed: " + device.failure());
            }
        }
    }

    /** Devices of one backend mostly lack the same library, so each reason is printed once. */
    private void printGemmReasons(Terminal terminal) {
        Map<String, StringJoiner> byReason = new LinkedHashMap<>();
        for (DeviceResult device : devices) {
            if (device.gemm().reason() != null) {
                byReason.computeIfAbsent(device.gemm().reason(), reason -> new StringJoiner(", "))
                        .add(device.id().toString());
            }
        }
        byReason.forEach((reason, ids) -> terminal.print("\nMatrix products on " + ids + ": " + Text.oneLine(reason)));
    }

    private List<DeviceResult> devicesOf(BackendStatus backend) {
        return backend.state() != BackendState.ACTIVE
                ? List.of()
                : devices.stream()
                        .filter(device -> typeOf(backend)
                                .equals(Optional.of(device.id().type().name())))
                        .toList();
    }

    private static Optional<String> typeOf(BackendStatus backend) {
        return backend.info().map(info -> info.type().name());
    }

    private static String stateOf(BackendStatus backend) {
        return backend.state().name().toLowerCase(Locale.ROOT);
    }
}
