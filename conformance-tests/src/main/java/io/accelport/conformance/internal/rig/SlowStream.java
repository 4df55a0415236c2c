package io.accelport.conformance.internal.rig;

/** A stream that can be made to fall behind, so that a missing wait shows as wrong bytes. */
public final class SlowStream {
    private final Bench device;
    private final Lag.Work work;
    private final long scratch;
    private final long handle;

    SlowStream(Bench device, Lag.Work work, long scratch, long handle) {
        this.device = device;
        this.work = work;
        this.scratch = scratch;
        this.handle = handle;
    }

    public long handle() {
        return handle;
    }

    /** Queues the delay and returns the handle. Allocate first: a driver may wait for the device when it allocates. */
    public long delayed() {
        return delayed(Lag.USUAL_MILLIS);
    }

    /** Queues a delay of about that length. */
    public long delayed(int millis) {
        device.session().rig().dependOnTiming();
        Lag.queue(device, handle, scratch, work.lasting(millis));
        return handle;
    }
}
