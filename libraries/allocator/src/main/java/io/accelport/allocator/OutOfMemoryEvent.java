package io.accelport.allocator;

import io.accelport.spi.DeviceId;

/** What an observer learns of a request that is about to fail for lack of memory. */
public interface OutOfMemoryEvent {
    /** Returns the device that is full. */
    DeviceId device();

    /** Returns the size of the request. */
    long requestedBytes();

    /** Returns the most that this allocator may hold: the device's size, times the memory fraction. */
    long limitBytes();

    /** Returns what the driver says it has left. */
    long freeBytes();

    /** Returns the allocator's statistics at the failure. */
    MemoryStats stats();

    /** Returns the message of the exception. */
    String message();
}
