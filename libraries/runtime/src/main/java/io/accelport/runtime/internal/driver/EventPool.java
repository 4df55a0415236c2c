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
    private volatile AtomicReferenceArray<@Nullable DriverEvent> all = new AtomicReferenceArray<>(0);

    private final Queue<DriverEvent> idleTimed = new ConcurrentLinkedQueue<>();
    private final Queue<DriverEvent> idleUntimed = new ConcurrentLinkedQueue<>();

    EventPool(DeviceDriver driver) {
        this.driver = driver;
    }

    DeviceDriver driver() {
        return driver;
    }

    DriverEvent record(long stream, boolean timed) {
        DriverEvent idle = (timed ? idleTimed : idleUntimed).poll();
        DriverEvent driverEvent = idle != null ? idle : create(timed);
        try {
            driver.run(backend ->
                    driverEvent.setHandle(backend.streams().record(driver.ordinal(), driverEvent.handle(), stream)));
            return driverEvent;
        } catch (RuntimeException e) {
            recycle(driverEvent);
            throw e;
        }
    }

    private DriverEvent create(boolean timed) {
        return driver.keep(
                backend -> new DriverEvent(
                        this,
                        nextIndex.getAndIncrement(),
                        timed,
                        backend.streams().createEvent(driver.ordinal(), timed)),
                this::register);
    }

    private synchronized void register(DriverEvent driverEvent) {
        if (driverEvent.index() >= all.length()) {
            AtomicReferenceArray<@Nullable DriverEvent> larger =
                    new AtomicReferenceArray<>(2 * driverEvent.index() + 1);
            for (int index = 0; index < all.length(); index++) {
                larger.set(index, all.get(index));
            }
            all = larger;
        }
        all.set(driverEvent.index(), driverEvent);
    }

    DriverEvent byIndex(int index) {
        return Objects.requireNonNull(all.get(index));
    }

    void recycle(DriverEvent driverEvent) {
        (driverEvent.isTimed() ? idleTimed : idleUntimed).add(driverEvent);
    }

    void release(Cleanup cleanup) {
        for (int index = 0; index < all.length(); index++) {
            DriverEvent driverEvent = all.get(index);
            if (driverEvent != null) {
                cleanup.attempt(() ->
                        driver.run(backend -> backend.streams().destroyEvent(driver.ordinal(), driverEvent.handle())));
            }
        }
    }
}
