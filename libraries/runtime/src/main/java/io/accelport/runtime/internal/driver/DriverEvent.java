package io.accelport.runtime.internal.driver;

import org.jspecify.annotations.Nullable;

/** One of the driver's events, recorded on a stream and not recorded again until it is recycled. */
public final class DriverEvent {
    private final EventPool pool;
    private final int index;
    private final boolean timed;

    /** Changes only while one thread owns the driver event. */
    private volatile long handle;

    /** The stream that it was recorded on, and the epoch that it ends; null for the allocator's events. */
    private @Nullable StreamProgress stream;

    private long epoch;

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
        driver.run(backend -> backend.streams().synchronizeEvent(driver.ordinal(), handle));
        noteFinished();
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
