package io.accelport.plugin.support.gpu;

/**
 * The two functions of a profiler's library for ranges that may overlap and cross threads.
 *
 * @since 0.2
 */
public interface RangeCalls {
    /** Returns the range's number. The library copies the name. */
    long startRange(long name);

    /** Ends a range by its number. */
    void endRange(long range);
}
