package io.accelport.spi.memory;

import io.accelport.spi.Capability;

/**
 * Host memory that the driver can copy to and from without blocking the caller (rule P7). A copy reads or writes it when the stream
 * gets to that copy, so an upload sees what an earlier download wrote (rule P3).
 */
public interface PinnedMemory extends Capability {
    /**
     * Allocates host memory, aligned to at least 16 bytes, that is valid in copies on all of the backend's devices. A copy
     * may use any part of it (rule P5).
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if no more can be pinned
     */
    long allocatePinned(int device, long bytes);

    /** Frees it, with the device and size that it was allocated with. The core has waited for the copies that use it. */
    void freePinned(int device, long address, long bytes);
}
