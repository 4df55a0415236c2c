package io.accelport.spi.memory;

import io.accelport.spi.Capability;

/** Shares device memory with another process on the same machine. */
public interface IpcMemory extends Capability {
    /**
     * Makes a whole allocation from {@link io.accelport.spi.AllocatorHooks#allocate} available. The core calls it at most
     * once for each allocation, since some drivers allow no more.
     *
     * @return a handle to send to the other process
     */
    byte[] export(int device, long address, long bytes);

    /** Ends an export, just before the allocation is freed. The default suits a driver where freeing does that. */
    default void withdraw(int device, long address, byte[] handle) {}

    /**
     * Maps an allocation that another process exported. The core keeps at most one mapping of a handle on a device.
     *
     * @param handle untrusted bytes, whose length the plugin checks
     * @return the allocation's address in this process
     * @throws io.accelport.spi.BadArgumentException if the handle is malformed
     */
    long openImport(int device, byte[] handle, long bytes);

    /** Unmaps an import, after the device's queued work. */
    void closeImport(int device, long address, long bytes, byte[] handle);
}
