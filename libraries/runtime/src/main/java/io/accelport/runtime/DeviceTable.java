package io.accelport.runtime;

import io.accelport.registry.internal.table.Candidate;
import io.accelport.registry.internal.table.Registry;
import io.accelport.runtime.internal.driver.BackendResources;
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
    private final Registry<BackendResources> registry;
    private final BackendOptions options;
    private final Guards guards;
    private final DeviceAssertions assertions;
    private final Map<DeviceId, Device> byRealId = new ConcurrentHashMap<>();

    /** What each type that was asked for has meant since, so that an alias never falls back to another backend. */
    private final Map<DeviceType, DeviceType> meanings = new ConcurrentHashMap<>();

    /** The devices at the registry's present version, by the index of the type asked for and then by ordinal. */
    private volatile Device[][] known = {};

    DeviceTable(
            Registry<BackendResources> registry, BackendOptions options, Guards guards, DeviceAssertions assertions) {
        this.assertions = assertions;
        this.registry = registry;
        this.options = options;
        this.guards = guards;
        registry.onNewVersion(this::forget);
    }

    Device get(DeviceType type, int ordinal) {
        Device[][] rows = known;
        int index = type.index();
        if (index >= 0 && index < rows.length) {
            Device[] row = rows[index];
            if (row != null && ordinal >= 0 && ordinal < row.length) {
                return row[ordinal];
            }
        }
        return find(type, ordinal);
    }

    private Device find(DeviceType type, int ordinal) {
        Object version = registry.version();
        DeviceType meant = meanings.get(type);
        DeviceType real = meant != null ? meant : realType(type);
        BackendResources backendResources = registry.lookup(real);
        Device device = byRealId(backendResources.driver(ordinal).id());
        meanings.put(type, real);
        remember(version, type, allOf(backendResources));
        return device;
    }

    List<Device> all(DeviceType type) {
        return allOf(registry.lookup(realType(type)));
    }

    List<Device> allOf(BackendResources backendResources) {
        List<Device> devices = new ArrayList<>();
        for (int ordinal = 0; ordinal < backendResources.gate().deviceCount(); ordinal++) {
            devices.add(byRealId(backendResources.driver(ordinal).id()));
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

    private synchronized void remember(Object version, DeviceType type, List<Device> devices) {
        if (version == registry.version()) {
            Device[][] rows = Arrays.copyOf(known, Math.max(known.length, type.index() + 1));
            rows[type.index()] = devices.toArray(new Device[0]);
            known = rows;
        }
    }

    private synchronized void forget() {
        known = new Device[0][];
    }
}
