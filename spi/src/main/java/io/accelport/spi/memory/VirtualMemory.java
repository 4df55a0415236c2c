package io.accelport.spi.memory;

import io.accelport.spi.Capability;

/**
 * Addresses and physical memory, managed apart. Every size and address here is a multiple of {@link #granularity}. A
 * copy, a fill or a kernel may span neighbouring mappings of one reservation.
 */
public interface VirtualMemory extends Capability {
    /**
     * Returns the smallest size of a page, a power of two. The core calls it before any other method that takes a device.
     *
     * @throws io.accelport.spi.BackendUnavailableException if this process turns out to be unable to map pages; the core
     *     then warns, and uses plain segments
     */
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

    /**
     * Does a {@link #map} of each page, side by side from an address on. Override it where the driver can open the whole
     * range in one call. If it fails, the pages that stay mapped are the lowest.
     *
     * @param afterEach to be run once for each page that stays mapped, so that the caller knows them after a failure
     * @since 0.2
     */
    default void mapAll(int device, long address, long pageBytes, long[] pages, Runnable afterEach) {
        for (int i = 0; i < pages.length; i++) {
            map(device, address + i * pageBytes, pageBytes, pages[i]);
            afterEach.run();
        }
    }

    /**
     * Does an {@link #unmap} of each of several neighbouring mappings, lowest first. Override it to wait for the device
     * once instead of once for each.
     *
     * @param afterEach to be run once for each page that was unmapped, so that the caller knows them after a failure
     * @since 0.2
     */
    default void unmapAll(int device, long address, long pageBytes, int count, Runnable afterEach) {
        for (int i = 0; i < count; i++) {
            unmap(device, address + i * pageBytes, pageBytes);
            afterEach.run();
        }
    }

    /**
     * Does a {@link #grantAccess} for each of several neighbouring mappings of one reservation.
     *
     * @since 0.2
     */
    default void grantAccessToAll(int device, long address, long pageBytes, int count, int peer) {
        for (int i = 0; i < count; i++) {
            grantAccess(device, address + i * pageBytes, pageBytes, peer);
        }
    }

    /** Tells whether one page may be mapped at several addresses at once. Say so only where the vendor documents it. */
    default boolean mapsPageTwice() {
        return false;
    }
}
