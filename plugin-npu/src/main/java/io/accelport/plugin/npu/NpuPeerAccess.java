package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.PeerAccess;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Traffic between NPUs. The driver sets a link up once both ends have asked for it, and the ordinary copy then uses it. */
final class NpuPeerAccess implements PeerAccess {
    private static final int STAGE_BYTES = 1 << 20;

    private final AclApi api;
    private final CallChecks checks;
    private final NpuDevices devices;
    private final NpuMemory memory;
    private final StreamProvider streams;

    /** The driver counts each request, so none is repeated. */
    private final Set<Integer> enabledPairs;

    /** The devices that have mapped memory which this release cannot open to a peer. */
    private final Set<Integer> closedToPeers;

    NpuPeerAccess(DriverSession session, Cann cann, NpuDevices devices, NpuMemory memory, StreamProvider streams) {
        api = cann.api();
        checks = cann.checks();
        this.devices = devices;
        this.memory = memory;
        this.streams = streams;
        enabledPairs = session.shared("enabled peers", ConcurrentSkipListSet::new);
        closedToPeers = session.shared("closed to peers", ConcurrentSkipListSet::new);
    }

    @Override
    public boolean canAccess(int device, int peer) {
        Chip chip = Chip.of(api);
        // These inference cards reach only memory that was allocated for peers, which ours is not.
        if (chip == Chip.ASCEND_310) {
            return false;
        }
        boolean hasRoom = isLinked(device, peer) || Math.max(links(device), links(peer)) < chip.mostPeers();
        return hasRoom && reaches(device, peer) && reaches(peer, device);
    }

    private boolean reaches(int from, int to) {
        return checks.intFrom(from, "aclrtDeviceCanAccessPeer", out -> api.aclrtDeviceCanAccessPeer(out, from, to))
                != 0;
    }

    private long links(int device) {
        return IntStream.range(0, devices.count())
                .filter(peer -> isLinked(device, peer))
                .count();
    }

    private boolean isLinked(int device, int peer) {
        return enabledPairs.contains(pair(device, peer)) || enabledPairs.contains(pair(peer, device));
    }

    private int pair(int from, int to) {
        return from * devices.count() + to;
    }

    @Override
    public void enableAccess(int device, int peer) {
        long unusedButOpened = devices.context(peer);
        enable(device, peer);
        enable(peer, device);
    }

    private void enable(int from, int to) {
        if (!enabledPairs.contains(pair(from, to))) {
            callOn(from, "aclrtDeviceEnablePeerAccess", () -> api.aclrtDeviceEnablePeerAccess(to, 0));
            enabledPairs.add(pair(from, to));
        }
    }

    /** Sends a device's copies with its peers through the host from now on. */
    void closeToPeers(int device) {
        closedToPeers.add(device);
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        int peer = device == sourceDevice ? targetDevice : sourceDevice;
        if (memory.canQueueCopy(source, target) && !closedToPeers.contains(peer)) {
            memory.copy(device, stream, source, target, bytes);
            return;
        }
        // The blocking copy between two devices does not take mapped memory, so each end copies with the host.
        streams.synchronizeStream(device, stream);
        try (Scratch scratch = Scratch.open()) {
            long stage = scratch.allocate((int) Math.min(STAGE_BYTES, bytes));
            for (long offset = 0; offset < bytes; offset += STAGE_BYTES) {
                long length = Math.min(STAGE_BYTES, bytes - offset);
                copyNow(sourceDevice, source + offset, stage, length, AclApi.DEVICE_TO_HOST);
                copyNow(targetDevice, stage, target + offset, length, AclApi.HOST_TO_DEVICE);
            }
        }
    }

    private void copyNow(int device, long source, long target, long bytes, int direction) {
        callOn(device, "aclrtMemcpy", () -> api.aclrtMemcpy(target, bytes, source, bytes, direction));
    }

    private void callOn(int device, String name, IntSupplier call) {
        long token = devices.bind(device);
        try {
            checks.check(call.getAsInt(), device, name);
        } finally {
            devices.restore(token);
        }
    }
}
