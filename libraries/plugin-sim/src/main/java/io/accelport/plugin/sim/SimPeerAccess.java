package io.accelport.plugin.sim;

import io.accelport.spi.memory.PeerAccess;

/** Every device can reach every other, once access is enabled in that direction. */
final class SimPeerAccess implements PeerAccess {
    private final Driver driver;

    SimPeerAccess(Driver driver) {
        this.driver = driver;
    }

    @Override
    public boolean canAccess(int device, int peer) {
        return peer != device && peer >= 0 && peer < driver.devices.size();
    }

    @Override
    public void enableAccess(int device, int peer) {
        driver.run(Call.ENABLE_ACCESS, device, on -> {
            Misuse.unless(canAccess(device, peer), "the peer is not another device");
            on.reachablePeers.add(peer);
        });
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        driver.run(Call.COPY_PEER, device, on -> {
            Misuse.unless(device == sourceDevice || device == targetDevice, "the stream belongs to neither end");
            int peer = device == sourceDevice ? targetDevice : sourceDevice;
            Misuse.unless(on.reachablePeers.contains(peer), "access to the peer was not enabled");
            driver.addresses.checkRange(sourceDevice, device, source, bytes);
            driver.addresses.checkRange(targetDevice, device, target, bytes);
            driver.memory.queueCopy(Call.COPY_PEER, on, stream, source, target, bytes);
        });
    }
}
