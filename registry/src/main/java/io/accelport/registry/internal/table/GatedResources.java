package io.accelport.registry.internal.table;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whatever holds a gate's handles. */
public interface GatedResources {
    /** The size of a self-test allocation. */
    int SELF_TEST_BYTES = 4096;

    /** Lends memory for a successor's self-test: for each open and healthy device an address, or 0 if it is full. */
    Map<Integer, Long> allocateForSelfTest();

    /** Holds back whatever would invalidate a self-test's capture on the device, until the result is run. Returns null if such a call is under way and does not end soon. */
    default @Nullable Runnable openCapture(int device) {
        return () -> {};
    }

    /** Runs a self-test's frees once no graph is being captured on the device, since they would invalidate a capture. */
    default void afterCaptures(int device, Runnable release) {
        release.run();
    }

    /** Gives back what is only cached. From now on it calls {@link BackendGate#closeIfDrained} when a handle closes. */
    void beginDrain();

    /** Tells whether any handle is open. Makes no driver call. */
    boolean hasOpenHandles();

    /** Describes the open handles. Makes no driver call. */
    List<String> describeOpenHandles();

    /** Says how much memory the driver holds for it. Makes no driver call. */
    long reservedBytes();

    /** Fails whatever waits for the gate, which has ended for the given reason. May be called twice. */
    void abandon(String reason);

    /** Ends work that may never finish by itself, before calls in flight are waited for. Only this thread gets through. */
    default void interrupt() {}

    /** Gives everything back to the driver, going on past failures. Only this thread's calls get through by now. */
    void release();
}
