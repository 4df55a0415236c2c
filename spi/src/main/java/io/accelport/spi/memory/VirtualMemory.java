package io.accelport.spi.memory;

import io.accelport.spi.Capability;

/**
 * Addresses and physical memory, managed apart. Every size and address here is a multiple of {@link #granularity}. A
 * copy, a fill or a kernel may span neighbouring mappings of one reservation.
 */
public interface VirtualMemory extends Capability {
    /** Returns the smallest size of a page, a power of two. */
    long granularity(int device);

    /**
     * Reserves addresses, which takes no memory and may exceed the device's size.
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if there are not enough addresses
     */
    long reserve(int device, long bytes);

    /** Gives up a whole reservation in which nothing is mapped. */
    void unreserve(int device, long address, long bytes);

    /**
     * Allocates physical memory and returns its handle.
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if it does not fit
     */
    long createPage(int device, long bytes);

    /** Frees a page that is mapped nowhere. */
    void destroyPage(int device, long page, long bytes);

    /** Maps a whole page at an unmapped part of a reservation, readable and writable by the device. */
    void map(int device, long address, long bytes, long page);

    /**
     * Undoes exactly one {@link #map}; the page keeps its contents. As with {@link io.accelport.spi.AllocatorHooks#free},
     * the plugin lets the device's queued work finish first.
     */
    void unmap(int device, long address, long bytes);

    /** Opens exactly one mapping to a peer for which {@link PeerAccess#enableAccess} was called. */
    void grantAccess(int device, long address, long bytes, int peer);

    /** Tells whether one page may be mapped at several addresses at once. Say so only where the vendor documents it. */
    default boolean mapsPageTwice() {
        return false;
    }
}
