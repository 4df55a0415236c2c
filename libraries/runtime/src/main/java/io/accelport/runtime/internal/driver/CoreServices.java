package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.registry.internal.table.Watchdog;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DeviceType;
import java.util.Optional;

/** What all backends of one Accelport share. */
public interface CoreServices {
    Callbacks callbacks();

    Watchdog watchdog();

    Tracer tracer();

    CacheSettings settings(DeviceType type);

    /** Returns the same object for an id whichever backend serves it. */
    MemoryChoices memoryChoices(DeviceId device);

    Optional<String> option(DeviceType type, String name);

    boolean tracksAllocationSites();

    long workspaceBytes();

    long hostBudget();

    long hostCacheLimit();

    /** Hears of each lost device once. It may be called under a lock. */
    void deviceLost(DeviceId device, DeviceLostException failure);
}
