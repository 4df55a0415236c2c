package io.accelport.runtime.internal.driver;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** A device's streams. A created one is never destroyed before the backend closes, so its cache stays usable. */
public final class StreamPool {
    private final DeviceContext context;
    private final DriverStream defaultDriverStream;
    private final Map<StreamPriority, Deque<DriverStream>> idle = new EnumMap<>(StreamPriority.class);
    private final Set<Long> created = ConcurrentHashMap.newKeySet();
    private final Map<Long, DriverStream> byHandle = new ConcurrentHashMap<>();
    private final Set<Long> borrowed = ConcurrentHashMap.newKeySet();

    StreamPool(DeviceContext context) {
        this.context = context;
        DeviceDriver driver = context.driver();
        defaultDriverStream = new DriverStream(
                context, driver.call(backend -> backend.streams().defaultStream(driver.ordinal())), false);
        for (StreamPriority priority : StreamPriority.values()) {
            idle.put(priority, new ConcurrentLinkedDeque<>());
        }
    }

    public DriverStream defaultDriverStream() {
        return defaultDriverStream;
    }

    /** Takes the driver stream that was given back last, whose cache is the warmest, or creates one. */
    public DriverStream take(StreamPriority priority) {
        DeviceDriver driver = context.driver();
        driver.checkUsable();
        DriverStream driverStream = idleOf(priority).pollFirst();
        if (driverStream != null) {
            return driverStream;
        }
        long handle = driver.keep(backend -> backend.streams().createStream(driver.ordinal(), priority), created::add);
        return newDriverStream(handle, false);
    }

    public void giveBack(DriverStream driverStream, StreamPriority priority) {
        driverStream.endCheckout();
        idleOf(priority).addFirst(driverStream);
    }

    public DriverStream borrow(long handle) {
        context.driver().checkUsable();
        if (handle == defaultDriverStream.handle() || created.contains(handle) || !borrowed.add(handle)) {
            throw new BadArgumentException("Stream 0x" + Long.toHexString(handle) + " of "
                    + context.driver().id()
                    + " cannot be borrowed: it is the default stream, one of ours, or borrowed already.");
        }
        return newDriverStream(handle, true);
    }

    private DriverStream newDriverStream(long handle, boolean isBorrowed) {
        DriverStream driverStream = new DriverStream(context, handle, isBorrowed);
        byHandle.put(handle, driverStream);
        return driverStream;
    }

    /** Returns the driver stream with this handle. One that has retired has no work left, so the default driver stream stands in for it. */
    public DriverStream byHandle(long handle) {
        return byHandle.getOrDefault(handle, defaultDriverStream);
    }

    /** Waits for a borrowed driver stream, after which the driver never hears of its handle from us again. */
    public void retire(DriverStream driverStream) {
        try {
            driverStream.retire();
        } finally {
            byHandle.remove(driverStream.handle());
            borrowed.remove(driverStream.handle());
        }
    }

    void release(Cleanup cleanup) {
        DeviceDriver driver = context.driver();
        for (long handle : created) {
            cleanup.attempt(() -> driver.run(backend -> backend.streams().destroyStream(driver.ordinal(), handle)));
        }
    }

    private Deque<DriverStream> idleOf(StreamPriority priority) {
        return Objects.requireNonNull(idle.get(priority), "priority");
    }
}
