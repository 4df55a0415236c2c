package io.accelport.runtime.internal.flight;

import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.registry.BackendEvent;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The way to the recorder. Declaring an event starts much of it, so that waits until someone else has started it. */
public final class FlightEvents {
    private static final boolean RECORDER_EXISTS = recorderExists();
    private static final DriverCall UNRECORDED = (device, kind, address, bytes) -> {};

    private FlightEvents() {}

    public static DriverCall beginAllocation() {
        EventTypes types = types();
        return types == null ? UNRECORDED : types.beginAllocation();
    }

    public static DriverCall beginFree() {
        EventTypes types = types();
        return types == null ? UNRECORDED : types.beginFree();
    }

    public static void outOfMemory(OutOfMemoryEvent failure) {
        EventTypes types = types();
        if (types != null) {
            types.outOfMemory(failure);
        }
    }

    public static void backendChanged(BackendEvent change) {
        EventTypes types = types();
        if (types != null) {
            types.backendChanged(change);
        }
    }

    public static void deviceLost(DeviceId device, DeviceLostException failure) {
        EventTypes types = types();
        if (types != null) {
            types.deviceLost(device, failure);
        }
    }

    private static @Nullable EventTypes types() {
        return RECORDER_EXISTS && FlightRecorder.isInitialized() ? Declared.TYPES : null;
    }

    private static boolean recorderExists() {
        try {
            FlightRecorder.isInitialized();
            return true;
        } catch (LinkageError notInThisImageOrNotWired) {
            return false;
        }
    }

    private static final class Declared {
        static final @Nullable EventTypes TYPES = declare();

        private static @Nullable EventTypes declare() {
            try {
                return new EventTypes();
            } catch (RuntimeException | LinkageError | InternalError e) {
                LoggerFactory.getLogger(FlightEvents.class).warn("The Flight Recorder refused Accelport's events", e);
                return null;
            }
        }
    }
}
