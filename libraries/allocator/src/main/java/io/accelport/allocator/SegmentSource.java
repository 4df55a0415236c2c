package io.accelport.allocator;

/**
 * Supplies the segments of a private pool in place of the driver, for memory that must be registered or placed
 * specially. It is called on any thread, with no lock held.
 */
public interface SegmentSource {
    /**
     * Returns the address of new device memory, aligned as the device's own allocations are.
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if it does not fit; the allocator may make room and ask again
     */
    long allocate(long bytes);

    /** Takes back a whole segment. Queued work may still use it, so the memory must outlast that work. */
    void free(long address, long bytes);
}
