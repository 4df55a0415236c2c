package io.accelport.micrometer;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceMonitor;
import io.accelport.spi.DeviceId;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The meters of what the runtime bounds. Each has only the tags of what it counts, a device, a backend or the whole
 * instance, so that a sum over a meter's tags counts nothing twice.
 */
final class BoundMeters {
    private final Accelport port;
    private final MeterRegistry registry;
    private final Tags tags;
    private final Predicate<DeviceMonitor> watched;
    private final List<Meter> meters;

    private BoundMeters(
            Accelport port, MeterRegistry registry, Tags tags, Predicate<DeviceMonitor> watched, List<Meter> meters) {
        this.port = port;
        this.registry = registry;
        this.tags = tags;
        this.watched = watched;
        this.meters = meters;
    }

    /** Registers a device's meters. A backend's first device also brings the backend's, and the first of all the instance's. */
    static List<Meter> register(Accelport port, MeterRegistry registry, Tags tags, DeviceId id, boolean first) {
        List<Meter> meters = new ArrayList<>();
        Tags ofType = tags.and("type", id.type().name());
        Predicate<DeviceMonitor> device = monitor -> monitor.device().equals(id);
        new BoundMeters(port, registry, ofType.and("device", id.toString()), device, meters).ofDevice();
        if (id.ordinal() == 0) {
            new BoundMeters(port, registry, ofType, device, meters).ofBackend();
        }
        if (first) {
            new BoundMeters(port, registry, tags, monitor -> true, meters).ofInstance();
        }
        return meters;
    }

    private void ofDevice() {
        gauge(
                "memory.budget",
                BaseUnits.BYTES,
                "The most that the allocator may hold",
                () -> active(DeviceMonitor::budgetBytes));
        count("streams", "The driver's streams: open, draining or idle", DeviceMonitor::streams);
        count("streams.idle", "Closed streams that are pooled for reuse", DeviceMonitor::idleStreams);
        count("streams.draining", "Closed streams that still have work", DeviceMonitor::drainingStreams);
        count("events", "The driver's events, in use or pooled", DeviceMonitor::events);
        count("futures.pending", "Futures that wait for the device", DeviceMonitor::pendingFutures);
        gauge(
                "history.undelivered",
                null,
                "Entries on their way to trackers",
                () -> shared(DeviceMonitor::undeliveredHistoryEntries));
        // It keeps its value while the device has no backend.
        AtomicLong dropped = new AtomicLong();
        meters.add(FunctionCounter.builder(
                        "accelport.history.dropped",
                        port,
                        unused -> dropped.accumulateAndGet(shared(DeviceMonitor::droppedHistoryEntries), Math::max))
                .description("Entries that slow trackers have missed")
                .tags(tags)
                .register(registry));
    }

    private void ofBackend() {
        bytes("host.reserved", "Host memory that is held, pinned where it can be", DeviceMonitor::hostReservedBytes);
        bytes("host.cached", "Host memory that is held and unused", DeviceMonitor::hostCachedBytes);
        bytes("host.staging", "Host memory that stages copies", DeviceMonitor::hostStagingBytes);
        gauge(
                "host.budget",
                BaseUnits.BYTES,
                "The most host memory that may be held",
                () -> active(DeviceMonitor::hostBudgetBytes));
    }

    private void ofInstance() {
        gauge("callbacks.running", null, "Callbacks that are running", () -> shared(DeviceMonitor::runningCallbacks));
        gauge(
                "callbacks.queued",
                null,
                "Callbacks that wait for their turn",
                () -> shared(DeviceMonitor::queuedCallbacks));
    }

    private void count(String name, String description, ToLongFunction<DeviceMonitor> value) {
        gauge(name, null, description, () -> values(value).sum());
    }

    private void bytes(String name, String description, ToLongFunction<DeviceMonitor> value) {
        gauge(name, BaseUnits.BYTES, description, () -> values(value).sum());
    }

    private void gauge(String name, @Nullable String unit, String description, Supplier<Number> value) {
        meters.add(Gauge.builder("accelport." + name, value)
                .description(description)
                .baseUnit(unit)
                .tags(tags)
                .register(registry));
    }

    private LongStream values(ToLongFunction<DeviceMonitor> value) {
        return port.monitors().stream().filter(watched).mapToLong(value);
    }

    /** For a figure that every monitor gives alike. */
    private long shared(ToLongFunction<DeviceMonitor> value) {
        return values(value).max().orElse(0);
    }

    private long active(ToLongFunction<DeviceMonitor> value) {
        return shared(monitor -> monitor.isDraining() ? 0 : value.applyAsLong(monitor));
    }
}
