package io.accelport.osgi.internal.extender;

import io.accelport.registry.BackendStatus;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceMemory;
import io.accelport.runtime.OpenHandle;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The Gogo commands in the scope {@code accelport}. The shell calls them by reflection. */
public final class Commands {
    static final Map<String, Object> SERVICE_PROPERTIES =
            Map.of("osgi.command.scope", "accelport", "osgi.command.function", new String[] {
                "backends", "holders", "drain", "revoke", "emptycache"
            });

    private final Accelport port;
    private final Extender extender;
    private final Duration drainTimeout;

    Commands(Accelport port, Extender extender, Duration drainTimeout) {
        this.port = port;
        this.extender = extender;
        this.drainTimeout = drainTimeout;
    }

    /** Lists each provider with its state, and each backend that drains. */
    public String backends() {
        List<String> lines = new ArrayList<>();
        port.backends().stream().map(BackendStatus::toString).forEach(lines::add);
        port.drains().forEach(drain -> lines.add(drain.backend() + " is draining. " + describe(drain)));
        return text(lines, "No provider is installed.");
    }

    /** Counts the open handles by device and kind, and by where they were made if that is tracked. */
    public String describeOpenHandles() {
        Map<String, LongSummaryStatistics> groups = port.openHandles().stream()
                .collect(Collectors.groupingBy(
                        Commands::groupOf, TreeMap::new, Collectors.summarizingLong(OpenHandle::bytes)));
        List<String> lines = new ArrayList<>();
        groups.forEach((group, sizes) -> lines.add(group + ": " + sizes.getCount()
                + (sizes.getSum() == 0 ? "" : ", " + ByteSizes.format(sizes.getSum()))));
        return text(lines, "No handle is open.");
    }

    /** Takes a type's active provider out of service, and waits the configured time for it to close. */
    public String drain(String type) throws InterruptedException {
        return drain(type, drainTimeout);
    }

    /** As {@link #drain(String)}, waiting so many seconds. If the type is draining already, it only waits. */
    public String drain(String type, long seconds) throws InterruptedException {
        return drain(type, Duration.ofSeconds(seconds));
    }

    private String drain(String type, Duration timeout) throws InterruptedException {
        if (drainsOf(type).isEmpty()) {
            Optional<Installation> active = extender.activeOf(type);
            active.orElseThrow(() -> new BadArgumentException(
                            "No bundle serves the type '" + type + "'. See accelport:backends."))
                    .uninstall();
        }
        List<String> lines = new ArrayList<>();
        for (Drain drain : drainsOf(type)) {
            if (!drain.await(timeout)) {
                lines.add(drain.backend() + " is still draining. " + describe(drain));
                lines.add("Run accelport:drain again to go on waiting, or accelport:revoke to end these handles.");
            }
        }
        return text(lines, "The backend is out of service, and its bundle can be stopped.");
    }

    /** Ends the handles that keep a type's draining backends open. */
    public String revoke(String type) {
        List<String> lines = new ArrayList<>();
        for (Drain drain : drainsOf(type)) {
            lines.add("Revoked " + drain.backend() + ". " + describe(drain));
            drain.revoke();
        }
        return text(lines, "No backend of the type '" + type + "' is draining.");
    }

    /** Gives a device's cached memory, and its backend's cached host memory, back. */
    public String emptycache(String id) {
        Device device = port.device(id);
        DeviceMemory memory = device.memory();
        long before = memory.stats().reservedBytes().current();
        memory.emptyCache();
        memory.emptyHostCache();
        long after = memory.stats().reservedBytes().current();
        return device + " held " + ByteSizes.format(before) + ", and now holds " + ByteSizes.format(after) + ".";
    }

    private List<Drain> drainsOf(String type) {
        return port.drains().stream()
                .filter(drain -> drain.backend().type().name().equals(type))
                .toList();
    }

    private static String groupOf(OpenHandle handle) {
        return handle.device() + " " + handle.kind()
                + (handle.site().isEmpty() ? "" : " from " + handle.site().get(0));
    }

    private static String describe(Drain drain) {
        return "Open handles: " + String.join("; ", drain.blockers()) + ".";
    }

    /** A plugin's own words must not steer the terminal. */
    private static String text(List<String> lines, String ifNone) {
        return (lines.isEmpty() ? List.of(ifNone) : lines)
                .stream().map(line -> line.replaceAll("\\p{Cc}", " ")).collect(Collectors.joining("\n"));
    }
}
