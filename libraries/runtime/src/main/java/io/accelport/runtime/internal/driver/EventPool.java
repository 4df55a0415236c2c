package io.accelport.runtime.internal.driver;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A device's events, kept for reuse until the backend closes. */
final class EventPool {
    private final DeviceDriver driver;
    private final AtomicInteger nextIndex = new AtomicInteger();

    /** By index, which an allocator asks for at each poll. Written under this object's lock. */
    private volatile AtomicReferenceArray<@Nullable Marker> all = new AtomicReferenceArray<>(0);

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
                this::register);
    }

    private synchronized void register(Marker marker) {
        if (marker.index() >= all.length()) {
            AtomicReferenceArray<@Nullable Marker> larger = new AtomicReferenceArray<>(2 * marker.index() + 1);
            for (int index = 0; index < all.length(); index++) {
                larger.set(index, all.get(index));
            }
            all = larger;
        }
        all.set(marker.index(), marker);
    }

    Marker byIndex(int index) {
        return Objects.requireNonNull(all.get(index));
    }

    void recycle(Marker marker) {
        (marker.isTimed() ? idleTimed : idleUntimed).add(marker);
    }

    void release(Cleanup cleanup) {
        for (int index = 0; index < all.length(); index++) {
            Marker marker = all.get(index);
            if (marker != null) {
                cleanup.attempt(
                        () -> driver.run(backend -> backend.streams().destroyEvent(driver.ordinal(), marker.handle())));
            }
        }
    }
}
