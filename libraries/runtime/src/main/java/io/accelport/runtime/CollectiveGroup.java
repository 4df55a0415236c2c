package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.collective.Collectives;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One rank's communicator in a vendor's library. It survives a handover, holds up a drain, and is released when its
 * backend closes. Applications use the transport module's {@code Communicator}, which is built on this.
 */
public final class CollectiveGroup implements AutoCloseable {
    private final DeviceContext context;
    private final DeviceDriver driver;
    private final long handle;
    private final AtomicBoolean released = new AtomicBoolean();
    private final OpenHandles.Entry handleEntry;

    /** Keeps the handle valid for a call. It is never held while waiting for a stream, so an abort gets through. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Map<DriverStream, DriverEvent> lastWork = new HashMap<>();
    private boolean closing;

    /** One call of the library, which must not keep its arguments. */
    @FunctionalInterface
    public interface Operation {
        /** Queues the work, with the device bound. It must stay within the ranges that the addresses start. */
        void queue(Collectives library, int device, long stream, long communicator, long source, long target);
    }

    private CollectiveGroup(DeviceContext context, long handle) {
        this.context = context;
        this.driver = context.driver();
        this.handle = handle;
        this.handleEntry =
                context.backendResources().openHandles().add("communicator", driver.id(), 0, () -> release(false));
    }

    /**
     * Joins a communicator, which may block until every rank has.
     *
     * @param groupId from rank 0's {@link Collectives#newGroupId}
     */
    public static CollectiveGroup join(Device device, byte[] groupId, int worldSize, int rank) {
        if (rank < 0 || rank >= worldSize) {
            throw new BadArgumentException("There is no rank " + rank + " among " + worldSize + ".");
        }
        DeviceContext context = device.context();
        int ordinal = device.id().ordinal();
        long handle = context.driver()
                .call(backend -> backend.require(Collectives.class).join(ordinal, groupId.clone(), worldSize, rank));
        return new CollectiveGroup(context, handle);
    }

    /** Queues an operation on a stream, and tracks its two ranges, which may be the same, as a copy would. */
    public void queue(DeviceStream stream, DeviceSlice source, DeviceSlice target, Operation operation) {
        if (stream.context() != context) {
            throw new BadArgumentException("The " + this + " cannot use " + stream + ", of another device or backend.");
        }
        DriverStream driverStream = stream.driverStream();
        stream.enter();
        try {
            // An operation may work in place on its source.
            Access.WRITE.use(
                    source,
                    driverStream,
                    from -> Access.WRITE.use(target, driverStream, to -> queue(driverStream, from, to, operation)));
        } finally {
            stream.exit();
        }
    }

    private void queue(DriverStream driverStream, long source, long target, Operation operation) {
        lock.lock();
        try {
            if (closing || released.get()) {
                driver.checkUsable();
                throw new BadArgumentException("The " + this + " has been closed.");
            }
            driver.run(backend -> operation.queue(
                    backend.require(Collectives.class),
                    driver.ordinal(),
                    driverStream.handle(),
                    handle,
                    source,
                    target));
            DriverEvent earlier = lastWork.put(driverStream, driverStream.mark(false));
            if (earlier != null) {
                earlier.recycle();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Throws if the library has seen a failure in the background, such as a dead rank. */
    public void checkHealth() {
        lock.lock();
        try {
            driver.checkUsable();
            if (!released.get()) {
                driver.run(backend -> backend.require(Collectives.class).checkHealth(driver.ordinal(), handle));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Gives up the unfinished work, as far as the library can, and leaves. It also ends a {@link #close} that waits. */
    public void abort() {
        end(true);
    }

    /** Waits for the work that was queued, and leaves. */
    @Override
    public void close() {
        List<DriverEvent> unfinished;
        lock.lock();
        try {
            closing = true;
            unfinished = new ArrayList<>(lastWork.values());
            lastWork.clear();
        } finally {
            lock.unlock();
        }
        boolean finished = false;
        try {
            Cleanup.unlessGone(() -> unfinished.forEach(DriverEvent::synchronize));
            finished = true;
        } finally {
            unfinished.forEach(DriverEvent::recycle);
            end(!finished);
        }
    }

    private void end(boolean abort) {
        lock.lock();
        try {
            lastWork.values().forEach(DriverEvent::recycle);
            lastWork.clear();
            Cleanup.unlessGone(() -> release(abort));
        } finally {
            lock.unlock();
            // On a lost device the driver cannot be reached until the backend closes, which the hold then sees to.
            if (released.get()) {
                handleEntry.end();
            }
        }
    }

    private void release(boolean abort) {
        if (released.get()) {
            return;
        }
        driver.run(backend -> {
            if (released.compareAndSet(false, true)) {
                Collectives library = backend.require(Collectives.class);
                if (abort || driver.isLost()) {
                    library.abort(driver.ordinal(), handle);
                } else {
                    library.leave(driver.ordinal(), handle);
                }
            }
        });
    }

    @Override
    public String toString() {
        return "communicator on " + driver.id();
    }
}
