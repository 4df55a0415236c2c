package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.VirtualMemory;

/** Virtual memory over {@link MappingCalls}. */
public final class MappedMemory implements VirtualMemory {
    private final MappingCalls calls;
    private final MappingCalls.Structures structures;
    private final CallChecks checks;
    private final StreamProvider streams;
    private final boolean mapsPageTwice;

    /** Joins the calls to the streams whose work an unmapping waits for. */
    public MappedMemory(
            MappingCalls calls,
            MappingCalls.Structures structures,
            CallChecks checks,
            StreamProvider streams,
            boolean mapsPageTwice) {
        this.calls = calls;
        this.structures = structures;
        this.checks = checks;
        this.streams = streams;
        this.mapsPageTwice = mapsPageTwice;
    }

    @Override
    public long granularity(int device) {
        try (Scratch scratch = Scratch.open()) {
            long properties = structures.properties(scratch, device);
            return checks.longFrom(device, "granularity", out -> calls.granularity(out, properties, 0));
        }
    }

    @Override
    public long reserve(int device, long bytes) {
        return checks.longFrom(device, "reserve", out -> calls.reserve(out, bytes, 0, 0, 0));
    }

    @Override
    public void unreserve(int device, long address, long bytes) {
        checks.check(calls.unreserve(address, bytes), device, "unreserve");
    }

    @Override
    public long createPage(int device, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long properties = structures.properties(scratch, device);
            return checks.longFrom(device, "create", out -> calls.create(out, bytes, properties, 0));
        }
    }

    @Override
    public void destroyPage(int device, long page, long bytes) {
        checks.check(calls.release(page), device, "release");
    }

    @Override
    public void map(int device, long address, long bytes, long page) {
        checks.check(calls.map(address, bytes, 0, page, 0), device, "map");
        try {
            grantAccess(device, address, bytes, device);
        } catch (RuntimeException refused) {
            // The caller takes the range to be unmapped, and no work can have used it.
            int unused = calls.unmap(address, bytes);
            throw refused;
        }
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        CallChecks.releaseAfter(
                () -> streams.synchronizeDevice(device),
                () -> checks.check(calls.unmap(address, bytes), device, "unmap"));
    }

    @Override
    public void grantAccess(int device, long address, long bytes, int peer) {
        try (Scratch scratch = Scratch.open()) {
            long descriptor = structures.readWriteAccess(scratch, peer);
            checks.check(calls.setAccess(address, bytes, descriptor, 1), device, "setAccess");
        }
    }

    @Override
    public boolean mapsPageTwice() {
        return mapsPageTwice;
    }
}
