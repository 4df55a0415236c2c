package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.memory.PeerAccess;

/** Traffic between GPUs. */
record HipPeerAccess(HipApi api, CallChecks checks) implements PeerAccess {
    @Override
    public boolean canAccess(int device, int peer) {
        return 0
                != checks.intFrom(
                        device, "hipDeviceCanAccessPeer", out -> api.hipDeviceCanAccessPeer(out, device, peer));
    }

    @Override
    public void enableAccess(int device, int peer) {
        int status = api.hipDeviceEnablePeerAccess(peer, 0);
        if (status == HipApi.PEER_ALREADY_ENABLED) {
            HipErrors.forget(api);
        } else {
            checks.check(status, device, "hipDeviceEnablePeerAccess");
        }
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        int status = api.hipMemcpyPeerAsync(target, targetDevice, source, sourceDevice, bytes, stream);
        checks.check(status, device, "hipMemcpyPeerAsync");
    }
}
