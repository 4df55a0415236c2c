package io.accelport.runtime.internal.driver;

import io.accelport.spi.DeviceLostException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A device's events. It keeps a bounded number for reuse, and destroys the rest as they come back. */
final class EventPool {
    /** Of each kind. */
    static final int MOST_IDLE = 512;

    private final DeviceDriver driver;
    private final AtomicInteger nextIndex = new AtomicInteger();
    private final Queue<Integer> freeIndices = new ConcurrentLinkedQueue<>();
    private final AtomicInteger live = new AtomicInteger();

    /** By index, which an allocator asks for at each poll. Written under this object's monitor. */
    private volatile AtomicReferenceArray<@Nullable DriverEvent> all = new AtomicReferenceArray<>(0);

    // Each is guarded by its own monitor.
    private final Deque<DriverEvent> idleTimed = new ArrayDeque<>();
    private final Deque<DriverEvent> idleUntimed = new ArrayDeque<>();

    EventPool(DeviceDriver driver) {
        this.driver = driver;
    }

    DeviceDriver driver() {
        return driver;
    }

    int liveCount() {
        return live.get();
    }

    DriverEvent record(long stream, boolean timed) {
        Deque<DriverEvent> pool = timed ? idleTimed : idleUntimed;
        DriverEvent idle;
        synchronized (pool) {
            idle = pool.pollFirst();
        }
        return record(idle != null ? idle : create(timed), stream);
    }

    /** Records an event that the caller holds, and takes it back if that fails. */
    DriverEvent record(DriverEvent driverEvent, long stream) {
        try {
            driver.record(driverEvent, stream);
            return driverEvent;
        } catch (RuntimeException e) {
            recycle(driverEvent);
            throw e;
        }
    }

    private DriverEvent create(boolean timed) {
        return driver.keep(
                backend -> {
                    long handle = backend.streams().createEvent(driver.ordinal(), timed);
                    Integer index = freeIndices.poll();
                    return new DriverEvent(this, index != null ? index : nextIndex.getAndIncrement(), timed, handle);
                },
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
        live.incrementAndGet();
    }

    private synchronized void unregister(DriverEvent driverEvent) {
        all.set(driverEvent.index(), null);
        freeIndices.add(driverEvent.index());
        live.decrementAndGet();
    }

    DriverEvent byIndex(int index) {
        return Objects.requireNonNull(all.get(index));
    }

    /** May call the driver, and never throws. */
    void recycle(DriverEvent driverEvent) {
        Deque<DriverEvent> pool = driverEvent.isTimed() ? idleTimed : idleUntimed;
        synchronized (pool) {
            if (pool.size() < MOST_IDLE) {
                pool.addLast(driverEvent);
                return;
            }
        }
        try (Cleanup cleanup = new Cleanup("an event")) {
            cleanup.attempt(() -> destroy(driverEvent));
        }
    }

    /** An event that the driver cannot be asked to destroy stays registered, and goes when the backend closes. */
    private void destroy(DriverEvent driverEvent) {
        driver.keep(
                backend -> {
                    try {
                        backend.streams().destroyEvent(driver.ordinal(), driverEvent.handle());
                    } catch (DeviceLostException e) {
                        // A lost device may have destroyed it all the same. The next call reports the loss.
                    }
                    return driverEvent;
                },
                this::unregister);
    }

    void release(Cleanup cleanup) {
        for (int index = 0; index < all.length(); index++) {
            DriverEvent driverEvent = all.get(index);
            if (driverEvent != null) {
                cleanup.attempt(() -> destroy(driverEvent));
            }
        }
    }
}
