package io.accelport.runtime.internal.driver;

/** Watches for failures that kernels record without the driver knowing. */
public interface FaultMonitor {
    /** Throws if there are any. It is called after a wait, outside any driver call. */
    void check();

    /** Describes them for the error of a lost device, or is empty. It makes no driver call and does not wait. */
    String describe();
}
