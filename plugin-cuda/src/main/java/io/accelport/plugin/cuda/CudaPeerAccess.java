package io.accelport.plugin.cuda;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.memory.PeerAccess;

/** Traffic between GPUs. The driver names the two sides by their contexts. */
record CudaPeerAccess(CudaApi api, CallChecks checks, CudaDevices devices) implements PeerAccess {
    @Override
    public boolean canAccess(int device, int peer) {
        int answer = checks.intFrom(
                device,
                "cuDeviceCanAccessPeer",
                out -> api.cuDeviceCanAccessPeer(out, devices.handle(device), devices.handle(peer)));
        return answer != 0;
    }

    @Override
    public void enableAccess(int device, int peer) {
        int status = api.cuCtxEnablePeerAccess(devices.context(peer), 0);
        if (status != CudaApi.PEER_ALREADY_ENABLED) {
            checks.check(status, device, "cuCtxEnablePeerAccess");
        }
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        int status = api.cuMemcpyPeerAsync(
                target, devices.context(targetDevice), source, devices.context(sourceDevice), bytes, stream);
        checks.check(status, device, "cuMemcpyPeerAsync");
    }
}
