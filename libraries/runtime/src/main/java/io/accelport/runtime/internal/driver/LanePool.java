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
public final class LanePool {
    private final DeviceContext context;
    private final Lane defaultLane;
    private final Map<StreamPriority, Deque<Lane>> idle = new EnumMap<>(StreamPriority.class);
    private final Set<Long> created = ConcurrentHashMap.newKeySet();
    private final Map<Long, Lane> byHandle = new ConcurrentHashMap<>();
    private final Set<Long> borrowed = ConcurrentHashMap.newKeySet();

    LanePool(DeviceContext context) {
        this.context = context;
        DeviceDriver driver = context.driver();
        defaultLane =
                new Lane(context, driver.call(backend -> backend.streams().defaultStream(driver.ordinal())), false);
        for (StreamPriority priority : StreamPriority.values()) {
            idle.put(priority, new ConcurrentLinkedDeque<>());
        }
    }

    public Lane defaultLane() {
        return defaultLane;
    }

    /** Takes the lane that was given back last, whose cache is the warmest, or creates one. */
    public Lane take(StreamPriority priority) {
        DeviceDriver driver = context.driver();
        driver.checkUsable();
        Lane lane = idleOf(priority).pollFirst();
        if (lane != null) {
            return lane;
        }
        long handle = driver.keep(backend -> backend.streams().createStream(driver.ordinal(), priority), created::add);
        return newLane(handle, false);
    }

    public void giveBack(Lane lane, StreamPriority priority) {
        lane.endTenure();
        idleOf(priority).addFirst(lane);
    }

    public Lane borrow(long handle) {
        context.driver().checkUsable();
        if (handle == defaultLane.handle() || created.contains(handle) || !borrowed.add(handle)) {
            throw new BadArgumentException("Stream 0x" + Long.toHexString(handle) + " of "
                    + context.driver().id()
                    + " cannot be borrowed: it is the default stream, one of ours, or borrowed already.");
        }
        return newLane(handle, true);
    }

    private Lane newLane(long handle, boolean isBorrowed) {
        Lane lane = new Lane(context, handle, isBorrowed);
        byHandle.put(handle, lane);
        return lane;
    }

    /** Returns the lane with this handle. One that has retired has no work left, so the default lane stands in for it. */
    public Lane byHandle(long handle) {
        return byHandle.getOrDefault(handle, defaultLane);
    }

    /** Waits for a borrowed lane, after which the driver never hears of its handle from us again. */
    public void retire(Lane lane) {
        try {
            lane.retire();
        } finally {
            byHandle.remove(lane.handle());
            borrowed.remove(lane.handle());
        }
    }

    void release(Cleanup cleanup) {
        DeviceDriver driver = context.driver();
        for (long handle : created) {
            cleanup.attempt(() -> driver.run(backend -> backend.streams().destroyStream(driver.ordinal(), handle)));
        }
    }

    private Deque<Lane> idleOf(StreamPriority priority) {
        return Objects.requireNonNull(idle.get(priority), "priority");
    }
}
