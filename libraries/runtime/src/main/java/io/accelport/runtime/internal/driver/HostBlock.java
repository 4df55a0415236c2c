package io.accelport.runtime.internal.driver;

import io.accelport.spi.HostRegion;

/**
 * Host memory from a {@link HostCache}.
 *
 * @param size as it was rounded
 * @param driver that of the device which pinned it
 */
public record HostBlock(long address, long size, DeviceDriver driver, boolean pinned) {
    public HostRegion region(long length) {
        return HostRegion.at(address, length);
    }
}
