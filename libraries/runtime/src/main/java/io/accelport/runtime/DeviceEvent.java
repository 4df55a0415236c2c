package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.runtime.internal.driver.PendingWork;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One point in a stream's work, from {@link DeviceStream#record}. It never moves: record a new one for each point, which
 * is cheap, since the driver's events are pooled. It must be closed, and may be closed while waits for it are queued.
 */
public final class DeviceEvent extends Handle implements AutoCloseable {
    private final Device device;
    private final DeviceContext context;
    private final DriverStream.Checkout recordedOn;
    private final DriverEvent driverEvent;
    private final PendingWork pending;
    private final OpenHandles.Entry handleEntry;

    /** Set if the event marks a point in a graph, and none in the stream's real work. */
    private final @Nullable Capture capture;

    DeviceEvent(Device device, DriverStream driverStream, boolean timed, @Nullable Capture capture) {
        this.capture = capture;
        this.device = device;
        this.context = driverStream.context();
        this.recordedOn = driverStream.checkout();
        this.driverEvent = driverStream.mark(timed);
        this.pending = driverStream.pending();
        this.handleEntry = context.backendResources().openHandles().add("event", device.id(), 0);
    }

    /** Returns the device of the stream that it was recorded on. */
    public Device device() {
        return device;
    }

    /** Tells whether all work before the event has finished. Never blocks. */
    public boolean isFinished() {
        refuseIfCaptured("isFinished()");
        acquire();
        try {
            boolean finished = driverEvent.isFinished();
            if (finished) {
                pending.afterPoll();
            }
            return finished;
        } finally {
            release();
        }
    }

    /** Blocks until all work before the event has finished. A virtual thread gives up its carrier meanwhile. */
    public void synchronize() {
        refuseIfCaptured("synchronize()");
        acquire();
        try {
            TracedCalls.run(recordedOn.driverStream(), Activity.SYNCHRONIZE, this, driverEvent::synchronize);
        } finally {
            release();
        }
        pending.afterWait();
        recordedOn.checkLaunches();
    }

    /** Returns a future for the work before the event, as {@link DeviceStream#completion} does. It survives a close. */
    public CompletableFuture<@Nullable Void> completion() {
        refuseIfCaptured("completion()");
        return completionOf(this, driverEvent, context, recordedOn::checkLaunches);
    }

    /**
     * Waits for both events, and returns the device's time from the other to this one.
     *
     * @throws BadArgumentException unless both came from {@link DeviceStream#recordTimed} on one device
     */
    public Duration elapsedSince(DeviceEvent start) {
        if (!driverEvent.isTimed() || !start.driverEvent.isTimed() || start.context != context) {
            throw new BadArgumentException("Timing needs two events from recordTimed() on one device, but got the "
                    + start + " and the " + this + ".");
        }
        acquire();
        try {
            start.acquire();
            try {
                start.driverEvent.synchronize();
                driverEvent.synchronize();
                pending.afterWait();
                DeviceDriver driver = context.driver();
                return Duration.ofNanos(driver.call(backend -> backend.streams()
                        .elapsedNanos(driver.ordinal(), start.driverEvent.handle(), driverEvent.handle())));
            } finally {
                start.release();
            }
        } finally {
            release();
        }
    }

    /** Returns the driver's handle, for native code to wait on until the event is closed. */
    public long nativeHandle() {
        refuseIfCaptured("nativeHandle()");
        checkOpen();
        context.driver().checkUsable();
        return driverEvent.handle();
    }

    @Override
    public void close() {
        markClosed();
        handleEntry.end();
    }

    DeviceContext context() {
        return context;
    }

    @Nullable
    Capture capture() {
        checkOpen();
        return capture;
    }

    private void refuseIfCaptured(String operation) {
        if (capture != null) {
            throw Capture.refusal(operation + " of a captured event");
        }
    }

    void holdBack(DriverStream driverStream) {
        acquire();
        try {
            driverStream.waitFor(driverEvent, context);
        } finally {
            release();
        }
    }

    /** Returns a future for a driver event, whose owner stays acquired until it completes. */
    static CompletableFuture<@Nullable Void> completionOf(
            Handle owner, DriverEvent driverEvent, DeviceContext context, Runnable check) {
        owner.acquire();
        boolean waiting = false;
        try {
            waiting = !driverEvent.isFinished();
            if (!waiting) {
                driverEvent.pending().afterPoll();
                context.driver().checkFaults();
                check.run();
            }
            return waiting
                    ? driverEvent.pending().future(driverEvent, owner::release, check)
                    : CompletableFuture.completedFuture(null);
        } catch (AccelportException e) {
            return CompletableFuture.failedFuture(e);
        } finally {
            if (!waiting) {
                owner.release();
            }
        }
    }

    @Override
    void dispose() {
        driverEvent.recycle();
    }

    @Override
    public String toString() {
        return (driverEvent.isTimed() ? "timed event on " : "event on ") + device;
    }
}
