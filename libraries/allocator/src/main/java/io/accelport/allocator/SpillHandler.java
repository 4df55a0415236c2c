package io.accelport.allocator;

/**
 * The last resort before a request fails: it may free device memory and ask for another try. It runs on the requesting
 * thread with no lock held, and may allocate; a request of its own that does not fit fails without calling it again.
 */
@FunctionalInterface
public interface SpillHandler {
    /** How often it is called for one request, at most. */
    int MAX_ATTEMPTS = 8;

    /**
     * Tries to make room.
     *
     * @param bytes the size of the request
     * @param attempt counts the calls for this request from 1
     * @return whether to try the request again
     */
    boolean spill(long bytes, int attempt);
}
