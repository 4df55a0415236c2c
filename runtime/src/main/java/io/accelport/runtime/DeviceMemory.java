package io.accelport.runtime;

import io.accelport.allocator.MemoryStats;
import io.accelport.runtime.driver.DeviceDriver;

/** One device's caching allocator. Buffers come from {@link DeviceStream#allocate}. */
public final class DeviceMemory {
    private final Device device;

    DeviceMemory(Device device) {
        this.device = device;
    }

    /** Returns the allocator's statistics as they are now. */
    public MemoryStats stats() {
        return device.context().allocator().stats();
    }

    /** Returns how much memory the driver has left, which does not count what is cached here. */
    public long freeBytes() {
        DeviceDriver driver = device.context().driver();
        return driver.call(backend -> backend.memory().freeBytes(driver.ordinal()));
    }

    /** Waits for the work that holds closed buffers back, and gives every segment that is then unused to the driver. */
    public void emptyCache() {
        device.context().driver().checkUsable();
        device.context().allocator().emptyCache();
    }

    /** Returns how much host memory the backend holds, for host buffers, for staging and in its cache. */
    public long hostReservedBytes() {
        return device.context().tenant().hostCache().reservedBytes();
    }

    /** Returns how much of {@link #hostReservedBytes} is only cached. */
    public long hostCachedBytes() {
        return device.context().tenant().hostCache().cachedBytes();
    }

    /** Gives the backend's cached host memory back to the system. */
    public void emptyHostCache() {
        device.context().tenant().hostCache().empty();
    }
}
