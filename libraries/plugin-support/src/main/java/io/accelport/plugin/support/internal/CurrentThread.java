package io.accelport.plugin.support.internal;

import java.util.concurrent.locks.LockSupport;

/** A device is bound to an OS thread, which a virtual thread may leave whenever it blocks. */
public final class CurrentThread {
    private CurrentThread() {}

    public static boolean isVirtual() {
        return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    }

    /** Pauses between two polls, for at most about that long, without leaving the OS thread. */
    public static void pause(long nanos) {
        if (isVirtual()) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(nanos);
        }
    }
}
