package io.accelport.runtime.internal.driver;

/** One of the driver's events, recorded on a stream and not recorded again until it is recycled. */
public final class DriverEvent {
    private final EventPool pool;
    private final int index;
    private final boolean timed;

    /** Changes only while one thread owns the driver event. */
    private volatile long handle;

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
        return pool.driver().isFinished(handle);
    }

    public void synchronize() {
        DeviceDriver driver = pool.driver();
        driver.run(backend -> backend.streams().synchronizeEvent(driver.ordinal(), handle));
    }

    /** Gives the driver event back, finished or not. */
    public void recycle() {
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
