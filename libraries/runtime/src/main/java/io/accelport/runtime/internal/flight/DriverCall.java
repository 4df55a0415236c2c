package io.accelport.runtime.internal.flight;

import io.accelport.spi.DeviceId;

/** An allocation or a free that is being timed. One that fails leaves no event. */
public interface DriverCall {
    void succeeded(DeviceId device, MemoryKind kind, long address, long bytes);
}
