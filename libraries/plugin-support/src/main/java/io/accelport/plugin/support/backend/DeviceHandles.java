package io.accelport.plugin.support.backend;

import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntToLongFunction;

/**
 * One handle for each device, such as its context: made on first use, handed over, and released by the last backend.
 *
 * @since 0.2
 */
public final class DeviceHandles {
    private final AtomicLongArray handles;
    private final IntToLongFunction acquire;
    private final Release release;

    /** Gives a handle back to the driver. */
    @FunctionalInterface
    public interface Release {
        /** Does so on a thread that may have any binding, and leaves that as it is. */
        void release(int device, long handle);
    }

    /**
     * Finds or makes the session's handles of this name.
     *
     * @param acquire never gives 0. Threads may race, and then all but one release theirs again.
     */
    public DeviceHandles(DriverSession session, String name, int devices, IntToLongFunction acquire, Release release) {
        AtomicLongArray all = session.shared(name, () -> new AtomicLongArray(devices));
        this.handles = all;
        this.acquire = acquire;
        this.release = release;
        for (int i = 0; i < all.length(); i++) {
            int device = i;
            session.onLastClose(() -> {
                long handle = all.getAndSet(device, 0);
                if (handle != 0) {
                    release.release(device, handle);
                }
            });
        }
    }

    /** Returns a created stream for each device, to stand as its default one where the driver's own does not suit. */
    public static DeviceHandles defaultStreams(
            DriverSession session, DeviceGuardProvider devices, StreamProvider streams) {
        return streams(session, "default streams", devices, streams, StreamPriority.NORMAL);
    }

    /**
     * Returns a created stream for each device, for the plugin's own use.
     *
     * @since 0.2
     */
    public static DeviceHandles streams(
            DriverSession session,
            String name,
            DeviceGuardProvider devices,
            StreamProvider streams,
            StreamPriority priority) {
        return new DeviceHandles(
                session, name, devices.count(), device -> streams.createStream(device, priority), (device, stream) -> {
                    long token = devices.bind(device);
                    try {
                        CallChecks.releaseAfter(
                                () -> streams.synchronizeStream(device, stream),
                                () -> streams.destroyStream(device, stream));
                    } finally {
                        devices.restore(token);
                    }
                });
    }

    /** Returns a device's handle. */
    public long of(int device) {
        long handle = handles.get(device);
        return handle != 0 ? handle : make(device);
    }

    private long make(int device) {
        long handle = acquire.applyAsLong(device);
        long earlier = handles.compareAndExchange(device, 0, handle);
        if (earlier == 0) {
            return handle;
        }
        release.release(device, handle);
        return earlier;
    }
}
