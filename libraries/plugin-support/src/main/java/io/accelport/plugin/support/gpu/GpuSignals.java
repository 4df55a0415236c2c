package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverCallback;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Runs signals through the driver's host functions. A host function holds up its stream, even while the JVM pauses, so it
 * goes on a side stream that waits for the event. A side stream has one signal at a time, since a second signal would
 * wait for the first signal's work.
 *
 * @since 0.2
 */
public final class GpuSignals {
    /** HIP has four hardware queues for each priority, and a stream that waits holds up the others on its queue. */
    private static final int STREAMS_PER_DEVICE = 4;

    private static final long CLAIMED = -1;

    private final DriverSession session;
    private final StreamProvider streams;
    private final HostFunctions driver;
    private final List<DeviceHandles> sideStreams = new ArrayList<>();

    /** For each side stream of each device, the token of its signal, or 0 if it is free. */
    private final AtomicLongArray tokens;

    /** The driver's call that queues a host function. */
    @FunctionalInterface
    public interface HostFunctions {
        /** Queues {@code void function(void* data)} on a stream, and returns a status. */
        int launch(long stream, long function, long data);
    }

    GpuSignals(DriverSession session, DeviceGuardProvider devices, StreamProvider streams, HostFunctions driver) {
        this.session = session;
        this.streams = streams;
        this.driver = driver;
        AtomicLongArray all =
                session.shared("signal tokens", () -> new AtomicLongArray(devices.count() * STREAMS_PER_DEVICE));
        tokens = all;
        // A device that has failed never runs its host functions.
        session.onLastClose(() -> {
            for (int i = 0; i < all.length(); i++) {
                DriverCallback.forget(all.get(i));
            }
        });
        for (int i = 0; i < STREAMS_PER_DEVICE; i++) {
            // The high priority keeps a side stream off the hardware queues of ordinary streams.
            sideStreams.add(
                    DeviceHandles.streams(session, "signal streams " + i, devices, streams, StreamPriority.HIGH));
        }
    }

    static boolean areWanted(DriverSession session) {
        String value = session.context().option("host_functions").orElse("true").strip();
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default ->
                throw new BadArgumentException("The option host_functions is true or false, not '" + value + "'.");
        };
    }

    /** Returns false if all of the device's side streams are taken. */
    boolean signalWhenFinished(int device, long event, Runnable signal) {
        // The query also refuses an event of a capture, which a wait would draw the side stream into.
        if (streams.isFinished(device, event)) {
            signal.run();
            return true;
        }
        for (int i = 0; i < STREAMS_PER_DEVICE; i++) {
            int slot = device * STREAMS_PER_DEVICE + i;
            DeviceHandles side = sideStreams.get(i);
            if (tokens.compareAndSet(slot, 0, CLAIMED)) {
                return DriverCallback.register(
                        freeing(tokens, slot, signal), token -> queue(device, side, slot, event, token));
            }
        }
        return false;
    }

    private boolean queue(int device, DeviceHandles side, int slot, long event, long token) {
        tokens.set(slot, token);
        boolean queued = false;
        try {
            long function = DriverCallback.hostFunction(session.library().binding());
            long stream = side.of(device);
            streams.waitFor(device, stream, event);
            queued = driver.launch(stream, function, token) == 0;
            return queued;
        } finally {
            if (!queued) {
                tokens.set(slot, 0);
            }
        }
    }

    /** Static, so that a signal that outlasts a swap holds nothing of the plugin. */
    private static Runnable freeing(AtomicLongArray tokens, int slot, Runnable signal) {
        return () -> {
            tokens.set(slot, 0);
            signal.run();
        };
    }
}
