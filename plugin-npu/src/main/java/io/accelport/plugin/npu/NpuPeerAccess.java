package io.accelport.plugin.npu;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.memory.PeerAccess;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Traffic between NPUs, which once enabled uses the ordinary copy. */
final class NpuPeerAccess implements PeerAccess {
    private final Cann cann;
    private final NpuDevices devices;
    private final NpuMemory memory;

    /** Huawei does not say what enabling a pair again does, so that is avoided. */
    private final Set<Integer> enabledPairs;

    NpuPeerAccess(DriverSession session, Cann cann, NpuDevices devices, NpuMemory memory) {
        this.cann = cann;
        this.devices = devices;
        this.memory = memory;
        enabledPairs = session.shared("enabled peers", ConcurrentSkipListSet::new);
    }

    @Override
    public boolean canAccess(int device, int peer) {
        // These inference cards reach only memory that was allocated for peers, which ours is not.
        String chip = cann.api().aclrtGetSocName();
        if (chip != null && chip.startsWith("Ascend310")) {
            return false;
        }
        int answer = cann.checks()
                .intFrom(
                        device,
                        "aclrtDeviceCanAccessPeer",
                        out -> cann.api().aclrtDeviceCanAccessPeer(out, device, peer));
        return answer != 0;
    }

    @Override
    public void enableAccess(int device, int peer) {
        int pair = device * devices.count() + peer;
        if (enabledPairs.contains(pair)) {
            return;
        }
        long unusedButOpened = devices.context(peer);
        cann.checks().check(cann.api().aclrtDeviceEnablePeerAccess(peer, 0), device, "aclrtDeviceEnablePeerAccess");
        enabledPairs.add(pair);
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        memory.copy(device, stream, source, target, bytes);
    }
}
