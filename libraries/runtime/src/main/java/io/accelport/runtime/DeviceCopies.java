package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.Lane;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.memory.PeerAccess;

/** Copies between device buffers: within a device, between peers, or through the host. */
final class DeviceCopies {
    private DeviceCopies() {}

    static void copy(Lane lane, DeviceSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        DeviceContext from = source.buffer().context();
        DeviceContext to = target.buffer().context();
        boolean sourceIsHere = from == lane.context();
        DeviceBuffer far = (sourceIsHere ? target : source).buffer();
        boolean ours =
                far.context().tenant().services() == lane.context().tenant().services();
        if (from == to || !ours || (!sourceIsHere && to != lane.context())) {
            // Where a buffer is foreign to the lane, this is what refuses it.
            queue(lane, source, lane, target, lane);
            return;
        }
        Lane farLane = far.home().pin() ? far.home() : far.context().lanes().defaultLane();
        try {
            queue(lane, source, sourceIsHere ? lane : farLane, target, sourceIsHere ? farLane : lane);
        } finally {
            farLane.unpin();
        }
    }

    private static void queue(Lane lane, DeviceSlice source, Lane sourceLane, DeviceSlice target, Lane targetLane) {
        long from = source.buffer().acquireFor(sourceLane) + source.offset();
        try {
            long to = target.buffer().acquireFor(targetLane) + target.offset();
            try {
                lane.context().driver().checkUsable();
                if (source.size() == 0) {
                    return;
                }
                Lane farLane = lane == sourceLane ? targetLane : sourceLane;
                if (farLane == lane) {
                    withinDevice(lane, from, to, source.size());
                } else if (lane.context().enablePeerAccess(farLane.context())) {
                    betweenPeers(lane, new End(sourceLane, from), new End(targetLane, to), source.size());
                } else {
                    throughHost(new End(sourceLane, from), new End(targetLane, to), source.size());
                    if (farLane == targetLane) {
                        // Whoever waits for the caller's lane must find the bytes there.
                        targetLane.synchronize();
                    }
                }
            } finally {
                target.buffer().release();
            }
        } finally {
            source.buffer().release();
        }
    }

    private record End(Lane lane, long address) {
        int device() {
            return lane.context().driver().ordinal();
        }
    }

    private static void withinDevice(Lane lane, long source, long target, long bytes) {
        if (Long.compareUnsigned(target - source, bytes) < 0 || Long.compareUnsigned(source - target, bytes) < 0) {
            throw new BadArgumentException("The source and the target of a copy overlap. Copy through another buffer.");
        }
        DeviceDriver driver = lane.context().driver();
        driver.run(backend -> backend.memory().copy(driver.ordinal(), lane.handle(), source, target, bytes));
    }

    /** The far buffer's allocator knows only its own device's lanes, so its lane is made to bracket the copy. */
    private static void betweenPeers(Lane lane, End source, End target, long bytes) {
        Lane farLane = lane == source.lane() ? target.lane() : source.lane();
        DeviceDriver driver = lane.context().driver();
        lane.waitFor(farLane);
        driver.run(backend -> backend.require(PeerAccess.class)
                .copyPeer(
                        driver.ordinal(),
                        lane.handle(),
                        source.device(),
                        source.address(),
                        target.device(),
                        target.address(),
                        bytes));
        try {
            farLane.waitFor(lane);
        } catch (RuntimeException noBracket) {
            lane.synchronize();
        }
    }

    private static void throughHost(End source, End target, long bytes) {
        for (long chunks = 0; chunks * HostCopies.CHUNK_BYTES < bytes; chunks++) {
            if (chunks > 0 && chunks % HostCopies.MOST_CHUNKS_QUEUED == 0) {
                target.lane().synchronize();
                target.lane().context().tenant().completions().reap();
            }
            long offset = chunks * HostCopies.CHUNK_BYTES;
            long length = Math.min(HostCopies.CHUNK_BYTES, bytes - offset);
            try (Conversion out = Conversion.toSend(source.lane(), source.address() + offset, length);
                    Conversion in = Conversion.toReceive(target.lane(), target.address() + offset, length)) {
                out.await();
                in.await();
                out.copyTo(in);
                in.land();
            }
        }
    }
}
