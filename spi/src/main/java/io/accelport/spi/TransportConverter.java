package io.accelport.spi;

/**
 * Connects device memory to a channel that reads and writes host memory: a socket, or another backend.
 *
 * <p>Neither half blocks. Each returns a region as long as the range, and the channel may touch it once the work on the
 * stream at that moment has finished; the core records the event for that. A converter keeps nothing between calls,
 * since a successor may land what its predecessor prepared.
 */
public interface TransportConverter {
    /** Returns the converter that copies through memory lent by the core. */
    static TransportConverter staging(AllocatorHooks memory) {
        return new StagingConverter(memory);
    }

    /** Returns memory that will hold the range's bytes as the work queued on the stream so far leaves them. */
    HostRegion prepareToSend(int device, long stream, long address, long bytes, Staging staging);

    /** Returns memory for a channel to write the range's new bytes to. The core has allocated the range. */
    HostRegion allocateToReceive(int device, long stream, long address, long bytes, Staging staging);

    /**
     * Makes work queued on the stream from now on see, at the address, the bytes that the channel wrote. It is not called
     * for a transfer that failed.
     *
     * @param received the region from {@link #allocateToReceive}
     */
    void land(int device, long stream, HostRegion received, long address);

    /** Host memory that the core lends for one transfer, and takes back when the stream has finished with it. */
    @FunctionalInterface
    interface Staging {
        /** Lends exactly this many bytes, pinned if the backend can pin. Valid only during the converter's call. */
        HostRegion lend(long bytes);
    }
}
