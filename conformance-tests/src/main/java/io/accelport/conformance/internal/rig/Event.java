package io.accelport.conformance.internal.rig;

/** An event, whose handle may change with each record. */
public final class Event {
    private final Bench device;
    private volatile long handle;
    private volatile boolean destroyed;

    Event(Bench device, boolean timed) {
        this.device = device;
        handle = device.streams().createEvent(device.ordinal(), timed);
        device.session().atEnd(this::destroy);
    }

    public long handle() {
        return handle;
    }

    public Event record(long stream) {
        handle = device.streams().record(device.ordinal(), handle, stream);
        return this;
    }

    /** Makes a stream of the event's own device wait for it. */
    public void holdBack(long stream) {
        device.streams().waitFor(device.ordinal(), stream, handle);
    }

    public boolean isFinished() {
        return device.streams().isFinished(device.ordinal(), handle);
    }

    public void synchronize() {
        device.streams().synchronizeEvent(device.ordinal(), handle);
    }

    public void destroy() {
        if (!destroyed) {
            destroyed = true;
            device.streams().destroyEvent(device.ordinal(), handle);
        }
    }
}
