package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.StreamCache;
import io.accelport.spi.BackendGoneException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * One of the driver's streams, with its cache. It outlives the handles that users get for it. Our own driver streams last as long
 * as the backend; a borrowed one is <i>retired</i>, so code that does not hold its handle must {@link #pin} it first.
 */
public final class DriverStream {
    private final DeviceContext context;
    private final DeviceDriver driver;
    private final long handle;
    private final StreamCache cache;
    private final @Nullable ReentrantReadWriteLock retirement;
    private final List<Runnable> beforeEnd = new CopyOnWriteArrayList<>();
    private boolean retired;
    private volatile Checkout checkout = new Checkout(this);

    /** Keeps this driver stream's completions in the order of their events. */
    private final ReentrantLock completionOrder = new ReentrantLock();

    DriverStream(DeviceContext context, long handle, boolean borrowed) {
        this.context = context;
        this.driver = context.driver();
        this.handle = handle;
        this.cache = context.allocator().cacheFor(handle);
        this.retirement = borrowed ? new ReentrantReadWriteLock() : null;
    }

    public DeviceContext context() {
        return context;
    }

    public long handle() {
        return handle;
    }

    public Checkout checkout() {
        return checkout;
    }

    void endCheckout() {
        checkout = new Checkout(this);
    }

    /** Runs an action if the stream ends before the backend closes, once its work has finished. */
    public void beforeEnd(Runnable action) {
        beforeEnd.add(action);
    }

    public StreamCache cache() {
        return cache;
    }

    /** Keeps the driver stream from retiring until this thread calls {@link #unpin}. False means that it has, with no work left. */
    public boolean pin() {
        if (retirement == null) {
            return true;
        }
        retirement.readLock().lock();
        boolean live = !retired;
        if (!live) {
            retirement.readLock().unlock();
        }
        return live;
    }

    public void unpin() {
        if (retirement != null) {
            retirement.readLock().unlock();
        }
    }

    /** Waits for a borrowed stream and forgets it. */
    void retire() {
        ReentrantReadWriteLock.WriteLock lock =
                Objects.requireNonNull(retirement).writeLock();
        lock.lock();
        try {
            Cleanup.unlessGone(this::synchronize);
            beforeEnd.forEach(Runnable::run);
        } finally {
            retired = true;
            lock.unlock();
            Cleanup.unlessGone(() -> context.allocator().forget(cache));
        }
    }

    public DriverEvent mark(boolean timed) {
        return context.events().record(handle, timed);
    }

    public boolean isIdle() {
        return driver.call(backend -> backend.streams().isIdle(driver.ordinal(), handle));
    }

    public void synchronize() {
        driver.run(backend -> backend.streams().synchronizeStream(driver.ordinal(), handle));
    }

    /** Orders later work on this driver stream after a driver event: on the device if the driver can, or else by blocking. */
    public void waitFor(DriverEvent driverEvent, DeviceContext eventContext) {
        boolean onDevice = eventContext == context
                || (eventContext.backendResources() == context.backendResources()
                        && driver.ask(backend -> backend.streams().waitsAcrossDevices()));
        if (onDevice) {
            driver.run(backend -> backend.streams().waitFor(driver.ordinal(), handle, driverEvent.handle()));
        } else {
            driverEvent.synchronize();
        }
    }

    /** Orders later work on this driver stream after the work queued on another so far. */
    public void waitFor(DriverStream other) {
        if (other == this || !other.pin()) {
            return;
        }
        DriverEvent driverEvent;
        try {
            driverEvent = other.mark(false);
        } finally {
            other.unpin();
        }
        try {
            waitFor(driverEvent, other.context);
        } finally {
            driverEvent.recycle();
        }
    }

    /** Returns a future for the work queued so far. */
    public CompletableFuture<@Nullable Void> completion() {
        completionOrder.lock();
        try {
            DriverEvent driverEvent = mark(false);
            return context.backendResources().completions().future(this, driverEvent, driverEvent::recycle);
        } finally {
            completionOrder.unlock();
        }
    }

    /**
     * Runs one of the runtime's own actions, exactly once, when the work queued so far can no longer touch memory.
     *
     * @param promptly false if it can wait until the next wait or host allocation
     */
    public void afterWork(Runnable action, boolean promptly) {
        Completions completions = context.backendResources().completions();
        boolean live = pin();
        if (live) {
            completionOrder.lock();
            try {
                completions.releaseAfter(this, mark(false), action, promptly);
                return;
            } catch (BackendGoneException e) {
                completions.releaseAtClose(action);
                return;
            } catch (RuntimeException noEvent) {
                try (Cleanup cleanup = new Cleanup(this)) {
                    if (!cleanup.attempt(this::synchronize) && !driver.isLost()) {
                        completions.releaseAtClose(action);
                        return;
                    }
                }
            } finally {
                completionOrder.unlock();
                unpin();
            }
        }
        action.run();
    }

    @Override
    public String toString() {
        return "stream 0x" + Long.toHexString(handle) + " of " + driver.id();
    }

    /** One user's time with a driver stream. To the next user it is another stream, which has waited for nothing yet. */
    public static final class Checkout {
        private final DriverStream driverStream;

        private Checkout(DriverStream driverStream) {
            this.driverStream = driverStream;
        }

        public DriverStream driverStream() {
            return driverStream;
        }
    }
}
