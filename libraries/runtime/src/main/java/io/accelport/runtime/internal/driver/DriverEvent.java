package io.accelport.runtime.internal.driver;

import io.accelport.spi.AccelportException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of the driver's events, recorded on a stream and not recorded again until it is recycled. */
public final class DriverEvent {
    private final EventPool pool;
    private final int index;
    private final boolean timed;

    /** Changes only while one thread owns the driver event, and reaches other threads as the event does. */
    private long handle;

    /** The stream that it was recorded on, and the epoch that it ends; null for the allocator's events. */
    private @Nullable StreamProgress stream;

    private long epoch;

    /** What waits for that stream's events, and where this event comes among them. */
    private @Nullable PendingWork pending;

    private long place;

    DriverEvent(EventPool pool, int index, boolean timed, long handle) {
        this.pool = pool;
        this.index = index;
        this.timed = timed;
        this.handle = handle;
    }

    public long handle() {
        return handle;
    }

    public boolean isTimed() {
        return timed;
    }

    public boolean isFinished() {
        boolean finished = pool.driver().isFinished(handle);
        if (finished) {
            noteFinished();
        }
        return finished;
    }

    public void synchronize() {
        DeviceDriver driver = pool.driver();
        await(() -> "an event of " + driver.id());
    }

    void await(Supplier<String> subject) {
        DeviceDriver driver = pool.driver();
        driver.waits()
                .await(
                        subject,
                        this,
                        () -> driver.run(backend -> backend.streams().synchronizeEvent(driver.ordinal(), handle)));
        noteFinished();
    }

    /** Tells whether the driver will run the signal. A failure here is left for a poll to report. */
    boolean signalWhenFinished(Runnable signal) {
        DeviceDriver driver = pool.driver();
        try {
            return driver.call(backend -> backend.streams().signalWhenFinished(driver.ordinal(), handle, signal));
        } catch (AccelportException e) {
            return false;
        }
    }

    void queueIn(PendingWork recordedOn) {
        pending = recordedOn;
        place = recordedOn.nextNumber();
    }

    /** Returns what waits for the events of its stream. The allocator's events have none. */
    public PendingWork pending() {
        return Objects.requireNonNull(pending);
    }

    long place() {
        return place;
    }

    void ends(StreamProgress recordedOn, long sealed) {
        stream = recordedOn;
        epoch = sealed;
    }

    void awaitedBy(StreamProgress waiter) {
        StreamProgress recordedOn = stream;
        if (recordedOn != null) {
            waiter.waitedFor(recordedOn, epoch);
        }
    }

    /** Lets the stream's buffers be used elsewhere without a wait. */
    private void noteFinished() {
        StreamProgress recordedOn = stream;
        if (recordedOn != null) {
            recordedOn.finishedThrough(epoch);
        }
    }

    /** Gives the driver event back, finished or not. */
    public void recycle() {
        stream = null;
        pending = null;
        pool.recycle(this);
    }

    EventPool pool() {
        return pool;
    }

    int index() {
        return index;
    }

    void setHandle(long handle) {
        this.handle = handle;
    }
}
