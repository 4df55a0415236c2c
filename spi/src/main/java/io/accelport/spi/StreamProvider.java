package io.accelport.spi;

/**
 * Streams and events. Work on one stream runs in the order in which it was queued, and starts without any further call.
 * Streams are ordered with each other only by {@link #waitFor}. Several threads may queue on one stream at once.
 *
 * <p>A queued wait counts as work: a stream that waits for an event is not idle, and has not finished, until the event is
 * reached (rule S12). A stream's work is all that any thread has queued on it (rule S13). Once any call has told the host
 * that work has finished, the host sees all that this work wrote.
 *
 * <p>Work that has failed never counts as finished. Every wait and poll that covers the work throws {@link
 * DeviceLostException}, however often the fault has been reported (rule Z1).
 */
public interface StreamProvider {
    /** Returns the provider for a backend whose work has finished when the call that queued it returns. */
    static StreamProvider synchronous() {
        return SynchronousStreams.INSTANCE;
    }

    /** Returns the stream that a device has from the start: always the same one, and never destroyed by the core. */
    long defaultStream(int device);

    /** Creates a stream whose handle differs from that of every other live stream of the device. */
    long createStream(int device, StreamPriority priority);

    /**
     * Destroys a created stream. The core has waited for its work, unless the device is lost. Events that were
     * recorded on it stay finished, and can still be waited for (rule E13).
     */
    void destroyStream(int device, long stream);

    /**
     * Returns the stream that a handle from other code stands for, before the core borrows it. That is the handle itself,
     * unless the driver has special values, such as a second name for the {@linkplain #defaultStream default stream}. It
     * is called without the device bound.
     *
     * @throws BadArgumentException if the handle does not mean the same stream on every thread
     * @since 0.2
     */
    default long resolveStream(int device, long handle) {
        return handle;
    }

    /** Tells whether all work queued on the stream has finished. Never blocks. */
    boolean isIdle(int device, long stream);

    /** Blocks until all work queued on the stream before this call has finished. An interrupt does not end it. */
    void synchronizeStream(int device, long stream);

    /** Blocks until all work queued on any of the device's streams before this call has finished. */
    void synchronizeDevice(int device);

    /**
     * Creates an event.
     *
     * @param timed whether {@link #elapsedNanos} will be asked about it
     */
    long createEvent(int device, boolean timed);

    /**
     * Marks the present end of a stream of the event's own device, replacing any earlier mark. Waits already queued keep
     * the earlier mark. No other call uses the event meanwhile. A call that fails leaves the old handle valid.
     *
     * @return the handle to use from now on, which differs from the given one where a driver cannot record twice
     */
    long record(int device, long event, long stream);

    /**
     * Holds back work queued on the stream from now on until the event's latest record is reached. Does not block. Does
     * nothing for an event that was never recorded. The event belongs to this device, unless {@link #waitsAcrossDevices}.
     * Waits add up: each of several in a row holds (rule E12), and any number of streams may wait for one record.
     */
    void waitFor(int device, long stream, long event);

    /** Tells whether {@link #waitFor} takes events of the backend's other devices. If not, the core waits on the host. */
    default boolean waitsAcrossDevices() {
        return false;
    }

    /**
     * Tells whether all work before the event's latest record has finished. Never blocks. An event that was never
     * recorded counts as finished. After {@code true}, the host sees all that this work wrote.
     */
    boolean isFinished(int device, long event);

    /**
     * Asks the driver to run a signal once {@link #isFinished} would be true or would throw, which spares the core from
     * polling. Never blocks. The signal is brief and calls no driver, so any thread may run it, even the caller's. It may
     * run early, twice, or after the plugin has detached, so the driver must be able to reach it without a plugin's class.
     * The event may be recorded again or destroyed meanwhile.
     *
     * @return false, which is the default, if the driver cannot signal
     * @since 0.2
     */
    default boolean signalWhenFinished(int device, long event, Runnable signal) {
        return false;
    }

    /** Blocks until {@link #isFinished} would be true. An interrupt does not end it. */
    void synchronizeEvent(int device, long event);

    /**
     * Returns the device's time from one event to another. Both are timed, recorded and finished. An event's time is the
     * moment at which its stream reached the latest record, not that of the call (rule E14).
     */
    long elapsedNanos(int device, long start, long end);

    /** Destroys an event, finished or not. Waits already queued for it still hold. */
    void destroyEvent(int device, long event);
}
