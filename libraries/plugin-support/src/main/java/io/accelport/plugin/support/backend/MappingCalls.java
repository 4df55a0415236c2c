package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;

/**
 * The virtual memory functions that several vendors give one shape. A plugin declares each again under its own symbol,
 * and lays out its own structures.
 *
 * @since 0.2
 */
public interface MappingCalls {
    /** Writes the size of a page; option 0 asks for the smallest. */
    int granularity(long bytesOut, long properties, int option);

    /** Reserves addresses. */
    int reserve(long addressOut, long bytes, long alignment, long hint, long flags);

    /** Gives up reserved addresses. */
    int unreserve(long address, long bytes);

    /** Allocates physical memory. */
    int create(long pageOut, long bytes, long properties, long flags);

    /** Frees physical memory. */
    int release(long page);

    /** Maps physical memory, which no device may use yet. */
    int map(long address, long bytes, long offset, long page, long flags);

    /** Undoes a mapping. */
    int unmap(long address, long bytes);

    /** Opens a mapping to devices. */
    int setAccess(long address, long bytes, long descriptors, long count);

    /** Lays out the vendor's structures. */
    interface Structures {
        /** Returns the address of the properties of plain memory on the device. */
        long properties(Scratch scratch, int device);

        /** Returns the address of a descriptor that lets the device read and write. */
        long readWriteAccess(Scratch scratch, int device);
    }
}
