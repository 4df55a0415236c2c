package io.accelport.plugin.host;

import io.accelport.spi.HostRegion;
import io.accelport.spi.TransportConverter;

/** Lets a channel read and write the device's memory itself, with no copy. */
final class DirectTransport implements TransportConverter {
    @Override
    public HostRegion prepareToSend(int device, long stream, long address, long bytes, Staging staging) {
        return HostRegion.at(address, bytes);
    }

    @Override
    public HostRegion allocateToReceive(int device, long stream, long address, long bytes, Staging staging) {
        return HostRegion.at(address, bytes);
    }

    @Override
    public void land(int device, long stream, HostRegion received, long address) {
        // The channel wrote the bytes where they belong.
    }
}
