package io.accelport.plugin.npu;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BackendContext;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** Pinned memory, which on request is also mapped for the device. */
final class NpuPinnedMemory implements PinnedMemory {
    private static final long PAGE_BYTES = 4096;

    private final BackendContext context;
    private final AclApi api;
    private final CallChecks checks;
    private final boolean canRegister;

    /** For each registered block, the allocation that it was cut from at a page boundary. */
    private final Map<Long, Long> allocations;

    NpuPinnedMemory(DriverSession session, Cann cann) {
        context = session.context();
        api = cann.api();
        checks = cann.checks();
        canRegister = cann.library().has("aclrtHostRegisterV2", "aclrtHostUnregister");
        allocations = session.shared("registered host memory", ConcurrentSkipListMap::new);
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        if (!NpuSettings.registersPinnedMemory(context) || bytes > Long.MAX_VALUE - 2 * PAGE_BYTES) {
            return allocate(device, bytes);
        }
        if (!canRegister) {
            throw new UnsupportedFeatureException(
                    "pinned_mem_register needs aclrtHostRegisterV2, which this CANN lacks. Turn the setting off.");
        }
        // Older kernels register only memory that is pinned already.
        long pages = (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
        long allocation = allocate(device, pages + PAGE_BYTES);
        long address = (allocation + PAGE_BYTES - 1) & -PAGE_BYTES;
        try {
            checks.check(
                    api.aclrtHostRegisterV2(address, pages, AclApi.REGISTER_MAPPED), device, "aclrtHostRegisterV2");
        } catch (RuntimeException refused) {
            int unused = api.aclrtFreeHost(allocation);
            throw refused;
        }
        allocations.put(address, allocation);
        return address;
    }

    private long allocate(int device, long bytes) {
        return checks.longFrom(device, "aclrtMallocHost", out -> api.aclrtMallocHost(out, bytes));
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        Long allocation = allocations.get(address);
        if (allocation != null) {
            checks.check(api.aclrtHostUnregister(address), device, "aclrtHostUnregister");
            allocations.remove(address);
        }
        checks.check(api.aclrtFreeHost(allocation != null ? allocation : address), device, "aclrtFreeHost");
    }
}
