package io.accelport.runtime.driver;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A device's events, kept for reuse until the backend closes. */
final class EventPool {
    private final DeviceDriver driver;
    private final AtomicInteger nextIndex = new AtomicInteger();
    private final Map<Integer, Marker> all = new ConcurrentHashMap<>();
    private final Queue<Marker> idleTimed = new ConcurrentLinkedQueue<>();
    private final Queue<Marker> idleUntimed = new ConcurrentLinkedQueue<>();

    EventPool(DeviceDriver driver) {
        this.driver = driver;
    }

    DeviceDriver driver() {
        return driver;
    }

    Marker record(long stream, boolean timed) {
        Marker idle = (timed ? idleTimed : idleUntimed).poll();
        Marker marker = idle != null ? idle : create(timed);
        try {
            driver.run(
                    backend -> marker.setHandle(backend.streams().record(driver.ordinal(), marker.handle(), stream)));
            return marker;
        } catch (RuntimeException e) {
            recycle(marker);
            throw e;
        }
    }

    private Marker create(boolean timed) {
        return driver.keep(
                backend -> new Marker(
                        this,
                        nextIndex.getAndIncrement(),
                        timed,
                        backend.streams().createEvent(driver.ordinal(), timed)),
                marker -> all.put(marker.index(), marker));
    }

    Marker byIndex(int index) {
        return Objects.requireNonNull(all.get(index));
    }

    void recycle(Marker marker) {
        (marker.isTimed() ? idleTimed : idleUntimed).add(marker);
    }

    void release(Cleanup cleanup) {
        for (Marker marker : List.copyOf(all.values())) {
            cleanup.attempt(
                    () -> driver.run(backend -> backend.streams().destroyEvent(driver.ordinal(), marker.handle())));
        }
    }
}
