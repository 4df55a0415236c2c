package io.accelport.spi.memory;

import io.accelport.spi.Capability;

/** Direct traffic between two devices of one backend. Without it, the core copies through the host. */
public interface PeerAccess extends Capability {
    /** Tells whether the device can reach the memory of another. */
    boolean canAccess(int device, int peer);

    /** Lets the device use the memory of a peer that it can reach. It holds in one direction; repeating it is harmless. */
    void enableAccess(int device, int peer);

    /**
     * Queues a copy between two devices, on a stream of one of them. The core has enabled that one's access to the other.
     */
    void copyPeer(int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes);
}
