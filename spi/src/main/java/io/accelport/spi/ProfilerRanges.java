package io.accelport.spi;

/**
 * Passes the user's named ranges on to the vendor's profiler. Ranges may overlap, and may end on another thread or after a
 * handover. Both methods are called without a device bound.
 *
 * @since 0.2
 */
public interface ProfilerRanges extends Capability {
    /**
     * Starts a range, and returns the profiler's number for it.
     *
     * @param name one line of text without control characters
     * @throws BackendUnavailableException if the profiler's library is not installed; the core then stops asking
     */
    long startRange(String name);

    /** Ends a range. The core calls it at most once for each start. */
    void endRange(long range);
}
