package io.accelport.spi;

/**
 * Lists devices and binds them to the calling OS thread.
 *
 * <p>The core calls {@link #bind}, makes its driver calls and calls {@link #restore}, without blocking in between. A
 * plugin whose driver keeps the binding per OS thread must not block in Java either while bound, since a virtual thread
 * may then move to another OS thread. Blocking inside the driver is fine.
 */
public interface DeviceGuardProvider {
    /** Returns the number of devices, which never changes. Never throws and opens no device. */
    int count();

    /** Describes a device. Nothing is bound, and it avoids opening the device wherever the driver allows. */
    DeviceProperties properties(int device);

    /**
     * Makes the device current on this thread, opening it on first use. Pairs of this and {@link #restore} nest. A call
     * that fails leaves the binding as it was. A driver without a current device returns any constant.
     *
     * @return a token for what was current before, which may be nothing, or a context made by other code
     */
    long bind(int device);

    /**
     * Brings back the binding that a token from this thread stands for. Where the driver cannot unbind a thread that had
     * no device, the device may stay bound. Works after a failed call and on a lost device.
     */
    void restore(long token);

    /**
     * Returns the driver's handle for the device's context, for native code that shares the device. Unlike the other
     * methods here, it is called with the device bound. The default, for a driver without contexts, is 0.
     */
    default long context(int device) {
        return 0;
    }
}
