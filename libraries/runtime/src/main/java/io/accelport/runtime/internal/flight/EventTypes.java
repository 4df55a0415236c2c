package io.accelport.runtime.internal.flight;

import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.registry.BackendEvent;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import jdk.jfr.ValueDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The events and their fields. They come from factories, because the JVM rewrites a subclass of {@link Event} to call its
 * own internals, which a bundle's class loader need not see.
 */
final class EventTypes {
    private final ValueDescriptor deviceField = text("device", "Device");
    private final ValueDescriptor[] callFields = {
        deviceField,
        text("kind", "Kind"),
        new ValueDescriptor(
                long.class, "address", List.of(label("Address"), new AnnotationElement(MemoryAddress.class))),
        size("bytes", "Size")
    };
    private final EventFactory allocation = declare("DriverAllocation", "Driver Allocation", callFields);
    private final EventFactory free = declare("DriverFree", "Driver Free", callFields);
    private final EventFactory outOfMemory = declare(
            "OutOfMemory",
            "Device Out of Memory",
            deviceField,
            size("requested", "Requested"),
            size("allocated", "Allocated"),
            size("reserved", "Reserved"),
            size("free", "Free in the Driver"),
            size("limit", "Limit"),
            text("message", "Message"));
    private final EventFactory backendChange = declare(
            "BackendChange",
            "Backend Change",
            text("kind", "Kind"),
            text("deviceType", "Device Type"),
            text("backend", "Backend"),
            text("version", "Version"),
            text("predecessor", "Predecessor"),
            text("description", "Description"));
    private final EventFactory deviceLoss = declare(
            "DeviceLost",
            "Device Lost",
            deviceField,
            text("call", "Driver Call"),
            new ValueDescriptor(int.class, "code", List.of(label("Vendor's Code"))),
            text("message", "Message"));

    DriverCall beginAllocation() {
        return begin(allocation);
    }

    DriverCall beginFree() {
        return begin(free);
    }

    void outOfMemory(OutOfMemoryEvent failure) {
        commit(
                outOfMemory.newEvent(),
                failure.device().toString(),
                failure.requestedBytes(),
                failure.stats().allocatedBytes().current(),
                failure.stats().reservedBytes().current(),
                failure.freeBytes(),
                failure.limitBytes(),
                failure.message());
    }

    void backendChanged(BackendEvent change) {
        commit(
                backendChange.newEvent(),
                change.kind().name().toLowerCase(Locale.ROOT),
                change.backend().type().name(),
                change.backend().name(),
                change.backend().version(),
                change.predecessor().map(Object::toString).orElse(null),
                change.description());
    }

    void deviceLost(DeviceId device, DeviceLostException failure) {
        Optional<DriverError> error = failure.driverError();
        commit(
                deviceLoss.newEvent(),
                device.toString(),
                error.map(DriverError::call).orElse(null),
                error.map(DriverError::code).orElse(0),
                failure.getMessage());
    }

    private static DriverCall begin(EventFactory type) {
        Event event = type.newEvent();
        event.begin();
        return (device, kind, address, bytes) ->
                commit(event, device.toString(), kind.name().toLowerCase(Locale.ROOT), address, bytes);
    }

    private static void commit(Event event, @Nullable Object... values) {
        if (event.isEnabled()) {
            for (int i = 0; i < values.length; i++) {
                event.set(i, values[i]);
            }
            event.commit();
        }
    }

    private static EventFactory declare(String name, String label, ValueDescriptor... fields) {
        return EventFactory.create(
                List.of(
                        new AnnotationElement(Name.class, "io.accelport." + name),
                        label(label),
                        new AnnotationElement(Category.class, new String[] {"Accelport"})),
                List.of(fields));
    }

    private static ValueDescriptor text(String name, String label) {
        return new ValueDescriptor(String.class, name, List.of(label(label)));
    }

    private static ValueDescriptor size(String name, String label) {
        return new ValueDescriptor(
                long.class, name, List.of(label(label), new AnnotationElement(DataAmount.class, DataAmount.BYTES)));
    }

    private static AnnotationElement label(String text) {
        return new AnnotationElement(Label.class, text);
    }
}
