package io.accelport.micrometer;

import io.accelport.allocator.MemoryStats;
import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceMonitor;
import io.accelport.runtime.Registration;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceType;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters of one Accelport in one registry. */
final class Binding {
    private final Accelport port;
    private final MeterRegistry registry;
    private final Tags tags;
    private final Set<Meter> meters = new HashSet<>();
    private final Set<DeviceId> devices = new HashSet<>();

    /** A registry holds these only weakly. */
    private final List<RunningTotal> totals = new ArrayList<>();

    private @Nullable Registration listening;

    private Binding(Accelport port, MeterRegistry registry, Tags tags) {
        this.port = port;
        this.registry = registry;
        this.tags = tags;
    }

    static Binding start(Accelport port, MeterRegistry registry, Tags tags) {
        Binding binding = new Binding(port, registry, tags);
        synchronized (binding) {
            binding.listening = port.onBackendEvent(binding::backendChanged);
            binding.addNewDevices();
        }
        return binding;
    }

    boolean isFor(MeterRegistry other) {
        return registry == other;
    }

    synchronized void close() {
        if (listening != null) {
            listening.close();
            listening = null;
        }
        meters.forEach(registry::remove);
    }

    private synchronized void backendChanged(BackendEvent event) {
        if (listening != null) {
            addNewDevices();
            totals.forEach(RunningTotal::update);
            changes(event.backend().type(), event.kind()).increment();
        }
    }

    private Counter changes(DeviceType type, BackendEvent.Kind kind) {
        Counter counter = Counter.builder("accelport.backend.changes")
                .description("Arrivals, swaps, refusals and departures of backends")
                .tags(tags.and("type", type.name(), "kind", kind.name().toLowerCase(Locale.ROOT)))
                .register(registry);
        meters.add(counter);
        return counter;
    }

    private void addNewDevices() {
        for (DeviceMonitor monitor : port.monitors()) {
            if (devices.add(monitor.device())) {
                addMeters(monitor.device());
            }
        }
    }

    private void addMeters(DeviceId id) {
        // An alert on a rate misses the first step of a counter that starts at 1.
        for (BackendEvent.Kind kind : BackendEvent.Kind.values()) {
            changes(id.type(), kind);
        }
        bytes(
                id,
                "memory.requested",
                "What live buffers asked for",
                s -> s.requestedBytes().current());
        bytes(id, "memory.allocated", "Blocks in use", s -> s.allocatedBytes().current());
        bytes(
                id,
                "memory.allocated.peak",
                "The most in use at once",
                s -> s.allocatedBytes().peak());
        bytes(
                id,
                "memory.active",
                "Blocks in use or waiting for a stream",
                s -> s.activeBytes().current());
        bytes(
                id,
                "memory.reserved",
                "What is held from the driver",
                s -> s.reservedBytes().current());
        bytes(
                id,
                "memory.fragmented",
                "Free parts of segments in use",
                s -> s.inactiveSplitBytes().current());
        total(id, "allocations", "Buffers allocated", s -> s.allocations().added());
        total(id, "allocation.retries", "Requests that had to empty the cache", MemoryStats::allocationRetries);
        total(id, "allocation.failures", "Requests that ran out of memory", MemoryStats::outOfMemoryErrors);
        total(id, "driver.allocations", "Allocations that reached the driver", MemoryStats::driverAllocations);
        total(id, "driver.frees", "Frees that reached the driver", MemoryStats::driverFrees);
        count(id, "device.lost", "1 if the device is lost", monitor -> monitor.isLost() && !monitor.isDraining());
        count(id, "device.draining", "Old backends that still hold the device", DeviceMonitor::isDraining);
        totalOf(
                id,
                "allocation.refusals",
                "Requests that were refused without waiting",
                DeviceMonitor::refusedAllocations);
        meters.addAll(BoundMeters.register(port, registry, tags, id, devices.size() == 1));
    }

    private void bytes(DeviceId id, String name, String description, ToLongFunction<MemoryStats> value) {
        meters.add(Gauge.builder(
                        "accelport." + name,
                        () -> monitorsOf(id)
                                .flatMap(monitor -> monitor.memoryStats().stream())
                                .mapToLong(value)
                                .sum())
                .description(description)
                .baseUnit(BaseUnits.BYTES)
                .tags(tagsOf(id))
                .register(registry));
    }

    private void count(DeviceId id, String name, String description, Predicate<DeviceMonitor> counted) {
        meters.add(Gauge.builder(
                        "accelport." + name,
                        () -> monitorsOf(id).filter(counted).count())
                .description(description)
                .tags(tagsOf(id))
                .register(registry));
    }

    private void total(DeviceId id, String name, String description, ToLongFunction<MemoryStats> value) {
        totalOf(
                id,
                name,
                description,
                monitor -> monitor.memoryStats().map(value::applyAsLong).orElse(0L));
    }

    private void totalOf(DeviceId id, String name, String description, ToLongFunction<DeviceMonitor> value) {
        RunningTotal total = new RunningTotal(() -> monitorsOf(id).toList(), value);
        total.update();
        totals.add(total);
        meters.add(FunctionCounter.builder("accelport." + name, total, RunningTotal::update)
                .description(description)
                .tags(tagsOf(id))
                .register(registry));
    }

    private Stream<DeviceMonitor> monitorsOf(DeviceId id) {
        return port.monitors().stream().filter(monitor -> monitor.device().equals(id));
    }

    private Tags tagsOf(DeviceId id) {
        return tags.and("device", id.toString(), "type", id.type().name());
    }
}
