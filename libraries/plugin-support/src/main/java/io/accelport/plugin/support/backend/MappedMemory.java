package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import io.accelport.spi.DriverException;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.VirtualMemory;

/**
 * Virtual memory over {@link MappingCalls}.
 *
 * @since 0.2
 */
public final class MappedMemory implements VirtualMemory {
    private final MappingCalls calls;
    private final MappingCalls.Structures structures;
    private final CallChecks checks;
    private final StreamProvider streams;
    private final boolean mapsPageTwice;
    private final MappingProbe probe;
    private boolean opensRanges;

    /** Asks a driver whose map call reports success even when it has failed. */
    public interface MappingProbe {
        /** Tells whether a page is mapped at the address. */
        boolean isMapped(int device, long address);
    }

    /** Joins the calls to the streams whose work an unmapping waits for. */
    public MappedMemory(
            MappingCalls calls,
            MappingCalls.Structures structures,
            CallChecks checks,
            StreamProvider streams,
            boolean mapsPageTwice) {
        this(calls, structures, checks, streams, mapsPageTwice, (device, address) -> true);
    }

    /** Also confirms each mapping with the probe. */
    public MappedMemory(
            MappingCalls calls,
            MappingCalls.Structures structures,
            CallChecks checks,
            StreamProvider streams,
            boolean mapsPageTwice,
            MappingProbe probe) {
        this.probe = probe;
        this.calls = calls;
        this.structures = structures;
        this.checks = checks;
        this.streams = streams;
        this.mapsPageTwice = mapsPageTwice;
    }

    /**
     * Opens neighbouring mappings with one call, for a driver whose vendor documents that. Some releases of HIP refuse it.
     * Call it before the capability is offered.
     *
     * @since 0.2
     */
    public MappedMemory openingWholeRanges() {
        opensRanges = true;
        return this;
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
        mapAll(device, address, bytes, new long[] {page}, () -> {});
    }

    @Override
    public void mapAll(int device, long address, long pageBytes, long[] pages, Runnable afterEach) {
        int mapped = 0;
        try {
            for (; mapped < pages.length; mapped++) {
                long at = address + mapped * pageBytes;
                checks.check(calls.map(at, pageBytes, 0, pages[mapped], 0), device, "map");
                if (!probe.isMapped(device, at)) {
                    throw new DriverException("The driver reported success, but mapped no page at 0x"
                            + Long.toHexString(at) + " on device " + device + ".");
                }
            }
            grantAccessToAll(device, address, pageBytes, pages.length, device);
        } catch (RuntimeException refused) {
            // The caller takes the range to be unmapped, and no work can have used it.
            for (int i = 0; i < mapped; i++) {
                int unused = calls.unmap(address + i * pageBytes, pageBytes);
            }
            throw refused;
        }
        for (int i = 0; i < pages.length; i++) {
            afterEach.run();
        }
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        unmapAll(device, address, bytes, 1, () -> {});
    }

    @Override
    public void unmapAll(int device, long address, long pageBytes, int count, Runnable afterEach) {
        CallChecks.releaseAfter(() -> streams.synchronizeDevice(device), () -> {
            for (int i = 0; i < count; i++) {
                checks.check(calls.unmap(address + i * pageBytes, pageBytes), device, "unmap");
                afterEach.run();
            }
        });
    }

    @Override
    public void grantAccessToAll(int device, long address, long pageBytes, int count, int peer) {
        if (opensRanges) {
            grantAccess(device, address, count * pageBytes, peer);
        } else {
            VirtualMemory.super.grantAccessToAll(device, address, pageBytes, count, peer);
        }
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
