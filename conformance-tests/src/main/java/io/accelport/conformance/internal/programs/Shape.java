package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Step.EnablePeer;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.ArrayList;
import java.util.List;

/**
 * What programs may use on a backend. The same seed and the same shape give the same programs.
 *
 * @param granularity the size of a page on every device, or 0 if programs are to map none
 * @param peers the pairs in which the first device can reach the second
 * @param freeBytes what the device with the least has free
 * @param totalBytes the size of the largest device
 * @param largestAllocation the least that any device allows in one piece
 * @param hostBytes what the machine can spare, within the run's limit
 * @param blockBytes the most that one of two hardly touched blocks may take of the machine, within the run's limit
 */
record Shape(
        int devices,
        boolean pins,
        boolean needsPinned,
        boolean hasKernel,
        int padding,
        long granularity,
        boolean waitsAcrossDevices,
        List<EnablePeer> peers,
        long freeBytes,
        long totalBytes,
        long largestAllocation,
        long hostBytes,
        long blockBytes) {
    private static final long LARGEST_PAGE = 4 << 20;

    static Shape of(Rig rig) {
        Session session = rig.session();
        int devices = session.guard().count();
        long free = Long.MAX_VALUE;
        long largest = Long.MAX_VALUE;
        long total = 0;
        long granularity = 0;
        List<EnablePeer> peers = new ArrayList<>();
        for (int device = 0; device < devices; device++) {
            DeviceProperties properties = session.guard().properties(device);
            free = Math.min(free, session.memory().freeBytes(device));
            total = Math.max(total, properties.totalBytes());
            largest = Math.min(largest, properties.maxAllocationBytes().orElse(Long.MAX_VALUE));
            if (session.has(VirtualMemory.class)) {
                granularity = Math.max(
                        granularity, session.capability(VirtualMemory.class).granularity(device));
            }
            for (int peer = 0; peer < devices && session.has(PeerAccess.class); peer++) {
                if (peer != device && session.capability(PeerAccess.class).canAccess(device, peer)) {
                    peers.add(new EnablePeer(device, peer));
                }
            }
        }
        Limits limits = rig.subject().limits();
        long spare = limits.spareHostBytes().getAsLong() / 2;
        return new Shape(
                devices,
                session.has(PinnedMemory.class),
                session.takesOnlyPinnedMemory(),
                session.has(Kernels.class)
                        && session.capability(Kernels.class).selfTestImage().isPresent(),
                session.memory().padding(),
                granularity <= Math.min(LARGEST_PAGE, free / 256) ? granularity : 0,
                session.streams().waitsAcrossDevices(),
                peers,
                free,
                total,
                largest,
                Math.min(limits.memoryBytes(), spare),
                Math.min(limits.memoryBytes() / 2, spare));
    }

    /**
     * Returns the exponent of the largest power of two that a transfer may exceed by a little. Its two sides fit in half of
     * what is free, on the device and on the machine, whose memory the device's may be.
     */
    int largestSize() {
        return exponent(Math.min(largestAllocation, Math.min(freeBytes / 2, hostBytes) / 2));
    }

    /** Returns the same for an offset. Such a block is hardly touched and is held briefly, so it may be larger. */
    int largestOffset() {
        return exponent(largestBlock());
    }

    long largestBlock() {
        return Math.min(largestAllocation, Math.min(freeBytes / 4 * 3, blockBytes));
    }

    private static int exponent(long room) {
        return 63 - Long.numberOfLeadingZeros(Math.max(1, room / 9 * 8));
    }
}
