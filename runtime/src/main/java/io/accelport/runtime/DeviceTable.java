package io.accelport.runtime;

import io.accelport.registry.table.Candidate;
import io.accelport.registry.table.Registry;
import io.accelport.runtime.driver.BackendTenant;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The one {@link Device} object for each id, under its real type and under any alias. */
final class DeviceTable {
    private final Registry<BackendTenant> registry;
    private final BackendOptions options;
    private final Guards guards;
    private final DeviceAssertions assertions;
    private final Map<DeviceId, Device> byRealId = new ConcurrentHashMap<>();

    /** By the index of the type asked for, then by ordinal. Replaced as a whole. */
    private volatile Device[][] rows = new Device[0][];

    DeviceTable(Registry<BackendTenant> registry, BackendOptions options, Guards guards, DeviceAssertions assertions) {
        this.assertions = assertions;
        this.registry = registry;
        this.options = options;
        this.guards = guards;
    }

    Device get(DeviceType type, int ordinal) {
        Device[][] table = rows;
        Device[] row = type.index() < table.length ? table[type.index()] : null;
        if (row != null && ordinal >= 0 && ordinal < row.length) {
            Device device = row[ordinal];
            if (ordinal < registry.lookup(device.id().type()).lineage().deviceCount()) {
                return device;
            }
        }
        BackendTenant tenant = registry.lookup(realType(type));
        Device device = byRealId(tenant.driver(ordinal).id());
        remember(type, allOf(tenant));
        return device;
    }

    List<Device> all(DeviceType type) {
        return allOf(registry.lookup(realType(type)));
    }

    List<Device> allOf(BackendTenant tenant) {
        List<Device> devices = new ArrayList<>();
        for (int ordinal = 0; ordinal < tenant.lineage().deviceCount(); ordinal++) {
            devices.add(byRealId(tenant.driver(ordinal).id()));
        }
        return List.copyOf(devices);
    }

    Device byRealId(DeviceId id) {
        return byRealId.computeIfAbsent(id, unused -> new Device(registry, guards, assertions, id));
    }

    private DeviceType realType(DeviceType asked) {
        for (Candidate candidate : registry.candidates()) {
            Optional<DeviceType> type = candidate.status().info().map(BackendInfo::type);
            if (type.isPresent() && options.isAlias(asked, type.get())) {
                return type.get();
            }
        }
        return options.aliasedInCode(asked).orElse(asked);
    }

    private synchronized void remember(DeviceType type, List<Device> devices) {
        Device[][] table = Arrays.copyOf(rows, Math.max(rows.length, type.index() + 1));
        table[type.index()] = devices.toArray(new Device[0]);
        rows = table;
    }
}
