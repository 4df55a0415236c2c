package io.accelport.plugin.bang;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.memory.PeerAccess;

/** Traffic between MLUs. */
record BangPeerAccess(CnrtApi api, CallChecks checks, FaultChecks faults) implements PeerAccess {
    @Override
    public boolean canAccess(int device, int peer) {
        int answer = checks.intFrom(
                device, "cnrtGetPeerAccessibility", out -> api.cnrtGetPeerAccessibility(out, device, peer));
        return answer != 0;
    }

    @Override
    public void enableAccess(int device, int peer) {
        // CNRT has no such call: devices that can reach each other always may.
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        int status = api.cnrtMemcpyPeerAsync(target, targetDevice, source, sourceDevice, bytes, stream);
        faults.checkQueue(status, device, "cnrtMemcpyPeerAsync", stream);
    }
}
