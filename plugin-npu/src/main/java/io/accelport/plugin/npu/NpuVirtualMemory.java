package io.accelport.plugin.npu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.VirtualMemory;
import java.util.Optional;

/** Virtual memory. A mapping is open to its own device at once. */
record NpuVirtualMemory(
        MappingApi api,
        CallChecks checks,
        StreamProvider streams,
        NpuPeerAccess peers,
        boolean tellsGranularity,
        boolean setsAccess)
        implements VirtualMemory {
    private static final long HUGE_PAGE_BYTES = 2 << 20;

    // aclrtPhysicalMemProp. Its other fields stay 0, which here means pinned and without a handle to share.
    private static final int PROPERTIES_BYTES = 32;
    private static final int PROPERTIES_MEMORY = 8;
    private static final int PROPERTIES_LOCATION = 12;
    private static final int HIGH_BANDWIDTH_HUGE_PAGES = 4;

    // aclrtMemAccessDesc.
    private static final int ACCESS_BYTES = 24;
    private static final int ACCESS_LOCATION = 4;
    private static final int READ_WRITE = 3;

    private static final int ON_DEVICE = 1;

    interface MappingApi {
        @OptionalSymbol
        int aclrtMemGetAllocationGranularity(long properties, int option, long bytesOut);

        int aclrtReserveMemAddress(long addressOut, long bytes, long alignment, long hint, long flags);

        int aclrtReleaseMemAddress(long address);

        int aclrtMallocPhysical(long pageOut, long bytes, long properties, long flags);

        int aclrtFreePhysical(long page);

        int aclrtMapMem(long address, long bytes, long offset, long page, long flags);

        int aclrtUnmapMem(long address);

        @OptionalSymbol
        int aclrtMemSetAccess(long address, long bytes, long descriptors, long count);
    }

    static Optional<NpuVirtualMemory> find(Cann cann, StreamProvider streams, NpuPeerAccess peers) {
        boolean setsAccess = cann.library().has("aclrtMemSetAccess");
        boolean tellsGranularity = cann.library().has("aclrtMemGetAllocationGranularity");
        return cann.bindIfComplete(MappingApi.class)
                .filter(api -> !tellsGranularity || !chipRefuses(cann, api))
                .map(api -> new NpuVirtualMemory(api, cann.checks(), streams, peers, tellsGranularity, setsAccess));
    }

    /** Every chip gets the same library, and one without the feature says so when asked. */
    private static boolean chipRefuses(Cann cann, MappingApi api) {
        try (Scratch scratch = Scratch.open()) {
            int status = api.aclrtMemGetAllocationGranularity(properties(scratch, 0), 0, scratch.word());
            if (status != 0) {
                cann.forgetFailure();
            }
            return cann.checks().errors().kind(status) == DriverErrors.Kind.UNSUPPORTED;
        }
    }

    @Override
    public long granularity(int device) {
        if (!tellsGranularity) {
            return HUGE_PAGE_BYTES;
        }
        try (Scratch scratch = Scratch.open()) {
            return checks.longFrom(
                    device,
                    "aclrtMemGetAllocationGranularity",
                    out -> api.aclrtMemGetAllocationGranularity(properties(scratch, device), 0, out));
        }
    }

    @Override
    public long reserve(int device, long bytes) {
        return checks.longFrom(
                device, "aclrtReserveMemAddress", out -> api.aclrtReserveMemAddress(out, bytes, 0, 0, 0));
    }

    @Override
    public void unreserve(int device, long address, long bytes) {
        checks.check(api.aclrtReleaseMemAddress(address), device, "aclrtReleaseMemAddress");
    }

    @Override
    public long createPage(int device, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long properties = properties(scratch, device);
            return checks.longFrom(
                    device, "aclrtMallocPhysical", out -> api.aclrtMallocPhysical(out, bytes, properties, 0));
        }
    }

    @Override
    public void destroyPage(int device, long page, long bytes) {
        checks.check(api.aclrtFreePhysical(page), device, "aclrtFreePhysical");
    }

    @Override
    public void map(int device, long address, long bytes, long page) {
        checks.check(api.aclrtMapMem(address, bytes, 0, page, 0), device, "aclrtMapMem");
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        CallChecks.releaseAfter(
                () -> streams.synchronizeDevice(device),
                () -> checks.check(api.aclrtUnmapMem(address), device, "aclrtUnmapMem"));
    }

    @Override
    public void grantAccess(int device, long address, long bytes, int peer) {
        if (!setsAccess) {
            peers.closeToPeers(device);
            return;
        }
        try (Scratch scratch = Scratch.open()) {
            long access = scratch.allocate(ACCESS_BYTES);
            scratch.putInt(access, READ_WRITE);
            locate(scratch, access + ACCESS_LOCATION, peer);
            checks.check(api.aclrtMemSetAccess(address, bytes, access, 1), device, "aclrtMemSetAccess");
        }
    }

    private static long properties(Scratch scratch, int device) {
        long properties = scratch.allocate(PROPERTIES_BYTES);
        scratch.putInt(properties + PROPERTIES_MEMORY, HIGH_BANDWIDTH_HUGE_PAGES);
        locate(scratch, properties + PROPERTIES_LOCATION, device);
        return properties;
    }

    /** The id comes before the type, unlike in other vendors' locations. */
    private static void locate(Scratch scratch, long location, int device) {
        scratch.putInt(location, device);
        scratch.putInt(location + Integer.BYTES, ON_DEVICE);
    }
}
