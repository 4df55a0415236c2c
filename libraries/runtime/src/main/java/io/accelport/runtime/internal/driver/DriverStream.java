package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.StreamCache;
import io.accelport.spi.BackendGoneException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of the driver's streams, with its cache. It outlives the handles that users get for it. Any but the default stream
 * may be <i>retired</i> once its handle is closed, so code that does not hold that handle must {@link #pin} it first.
 */
public final class DriverStream {
    private final DeviceContext context;
    private final DeviceDriver driver;
    private final long handle;
    private final StreamCache cache;
    private final @Nullable ReentrantReadWriteLock retirement;
    private final List<Runnable> beforeEnd = new CopyOnWriteArrayList<>();
    private final StreamProgress progress;
    private volatile boolean retired;
    private volatile long lastWaitForOtherDevice;
    private volatile Checkout checkout = new Checkout(this);

    private final PendingWork pending;

    /** Guards the latest event that was recorded for other streams to wait on, and the epoch that it ends. */
    private final ReentrantLock fenceLock = new ReentrantLock();

    private @Nullable DriverEvent fence;
    private long fenceEpoch;

    DriverStream(DeviceContext context, long handle, StreamCache cache, int number, boolean mayRetire) {
        this.context = context;
        this.driver = context.driver();
        this.handle = handle;
        this.cache = cache;
        this.progress = new StreamProgress(number);
        this.pending = new PendingWork(this, context.backendResources().completions());
        this.retirement = mayRetire ? new ReentrantReadWriteLock() : null;
    }

    public StreamProgress progress() {
        return progress;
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

    /** Stops all use of a stream whose work has finished, and passes its cache on. */
    void retire(Consumer<StreamCache> endCache) {
        ReentrantReadWriteLock.WriteLock lock =
                Objects.requireNonNull(retirement).writeLock();
        lock.lock();
        fenceLock.lock();
        try {
            retired = true;
            dropFence();
        } finally {
            fenceLock.unlock();
            lock.unlock();
        }
        endCheckout();
        try {
            beforeEnd.forEach(Runnable::run);
        } finally {
            Cleanup.unlessGone(() -> endCache.accept(cache));
        }
    }

    /** To be called when a user's wait for this stream has ended. */
    public void afterWait() {
        pending.afterWait();
        checkout.checkLaunches();
    }

    public DriverEvent mark(boolean timed) {
        long sealed = progress.seal();
        DriverEvent driverEvent = context.events().record(handle, timed);
        driverEvent.ends(progress, sealed);
        driverEvent.queueIn(pending);
        return driverEvent;
    }

    public boolean isIdle() {
        long sealed = progress.seal();
        boolean idle =
                driver.call(backend -> backend.streams().isIdle(driver.ordinal(), handle)) && hasPassedItsWaits();
        if (idle) {
            progress.finishedThrough(sealed);
        }
        return idle;
    }

    private boolean hasPassedItsWaits() {
        if (!progress.hasOpenWait()) {
            return true;
        }
        fenceLock.lock();
        try {
            DriverEvent event = fence;
            long lastWait = progress.lastWait();
            return retired || (event == null || fenceEpoch < lastWait ? markFence() : event).isFinished();
        } finally {
            fenceLock.unlock();
        }
    }

    /** Waits until the stream has passed its waits for other devices, which a wait for its own device may leave out. */
    void passWaitsForOtherDevices() {
        if (!progress.hasFinished(lastWaitForOtherDevice) && pin()) {
            try {
                synchronize();
            } finally {
                unpin();
            }
        }
    }

    public void synchronize() {
        long sealed = progress.seal();
        if (driver.waits().mustPark() || progress.hasOpenWait()) {
            DriverEvent end = mark(false);
            try {
                end.await(this::describeWork);
            } finally {
                end.recycle();
            }
        } else {
            driver.waits()
                    .await(
                            this::describeWork,
                            () -> driver.run(backend -> backend.streams().synchronizeStream(driver.ordinal(), handle)));
        }
        progress.finishedThrough(sealed);
        context.allocator().afterWait(cache);
    }

    String describeWork() {
        return "the work on " + this;
    }

    public PendingWork pending() {
        return pending;
    }

    /** Orders later work on this driver stream after a driver event: on the device if the driver can, or else by blocking. */
    public void waitFor(DriverEvent driverEvent, DeviceContext eventContext) {
        boolean onDevice = eventContext == context
                || (eventContext.backendResources() == context.backendResources()
                        && driver.ask(backend -> backend.streams().waitsAcrossDevices()));
        if (onDevice) {
            driver.run(backend -> backend.streams().waitFor(driver.ordinal(), handle, driverEvent.handle()));
            driverEvent.awaitedBy(progress);
            if (eventContext != context) {
                lastWaitForOtherDevice = progress.lastWait();
            }
            pending.follow(driverEvent.pending());
        } else {
            driverEvent.synchronize();
            driverEvent.pending().afterPoll();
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

    /** Orders later work on this stream after the work of another stream of its device, up to an epoch of that one. */
    public void waitFor(DriverStream other, long through) {
        pending.follow(other.pending);
        if (other == this || other.progress.hasFinished(through) || progress.hasWaitedFor(other.progress, through)) {
            return;
        }
        if (context.allocator().privatePools().isRouting()) {
            // A graph may be being captured, and an event that is recorded into one can never be queried.
            waitFor(other);
        } else {
            other.holdBack(this, through);
        }
    }

    /** One event serves every stream that waits for the same work, and tells when there is nothing left to wait for. */
    private void holdBack(DriverStream waiter, long through) {
        fenceLock.lock();
        try {
            if (retired) {
                return;
            }
            DriverEvent event = fence;
            if (event == null || fenceEpoch < through) {
                event = markFence();
            } else if (event.isFinished()) {
                return;
            }
            waiter.waitFor(event, context);
        } finally {
            fenceLock.unlock();
        }
    }

    /** Records the same event again, which leaves the waits that were queued for it as they are. */
    private DriverEvent markFence() {
        long epoch = progress.now();
        DriverEvent event = fence;
        if (event == null) {
            event = mark(false);
            fence = event;
        } else {
            long sealed = progress.seal();
            fenceEpoch = 0;
            driver.record(event, handle);
            event.ends(progress, sealed);
        }
        fenceEpoch = epoch;
        return event;
    }

    private void dropFence() {
        DriverEvent old = fence;
        fence = null;
        if (old != null) {
            old.recycle();
        }
    }

    /** Returns a future for the work queued so far. */
    public CompletableFuture<@Nullable Void> completion() {
        DriverEvent driverEvent = mark(false);
        return pending.future(driverEvent, driverEvent::recycle, checkout::checkLaunches);
    }

    /**
     * Runs one of the runtime's own actions, exactly once, when the work queued so far can no longer touch memory.
     *
     * @param promptly false if it can wait until the next wait or host allocation
     */
    public void afterWork(Runnable action, boolean promptly) {
        afterWork(action, promptly, 0);
    }

    /** For an action that gives back so many bytes of host memory. */
    void afterWork(Runnable action, boolean promptly, long bytes) {
        pending.reapIfMany();
        Completions completions = context.backendResources().completions();
        boolean live = pin();
        if (live) {
            try {
                pending.releaseAfter(mark(false), action, promptly, bytes, null);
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
        private final LaunchSeat launchSeat = new LaunchSeat();
        private volatile boolean exposed;
        private volatile @Nullable Consumer<String> failureListener;

        private Checkout(DriverStream driverStream) {
            this.driverStream = driverStream;
        }

        public DriverStream driverStream() {
            return driverStream;
        }

        public LaunchSeat launchSeat() {
            return launchSeat;
        }

        /** Tells whether the user has closed the stream and all of that user's work has finished. */
        public boolean isOver() {
            return driverStream.checkout != this;
        }

        /** Notes that native code has the handle, and may queue work that Accelport does not see. */
        public void expose() {
            if (!exposed) {
                exposed = true;
            }
        }

        /** Returns what a plugin tells about this user's launches that fail while they run. */
        public Consumer<String> failureListener() {
            Consumer<String> listener = failureListener;
            if (listener == null) {
                listener = cause -> driverStream.context.launchFailures().add(this, cause);
                failureListener = listener;
            }
            return listener;
        }

        /** Throws, once, if one of this user's launches has failed while it ran. */
        public void checkLaunches() {
            driverStream.context.launchFailures().check(this);
        }

        public boolean isExposed() {
            return exposed;
        }
    }
}
