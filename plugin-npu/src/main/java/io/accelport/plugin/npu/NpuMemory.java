package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.BackendContext;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;

/** Device memory and copies. */
final class NpuMemory implements AllocatorHooks {
    private static final int ALIGNMENT = 64;
    private static final long GIGANTIC_PAGE_BYTES = 1L << 30;

    private final BackendContext context;
    private final Cann cann;
    private final AclApi api;
    private final CallChecks checks;
    private final StreamProvider streams;

    NpuMemory(BackendContext context, Cann cann, StreamProvider streams) {
        this.context = context;
        this.cann = cann;
        api = cann.api();
        checks = cann.checks();
        this.streams = streams;
    }

    @Override
    public long allocate(int device, long bytes) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            if (bytes >= GIGANTIC_PAGE_BYTES && NpuSettings.wantsGiganticPages(context)) {
                if (api.aclrtMalloc(out, bytes, AclApi.GIGANTIC_PAGES_ONLY) == 0) {
                    return scratch.getLong(out);
                }
                // Only some chips have such pages, and they run out before the memory does.
                cann.forgetFailure();
            }
            checks.check(api.aclrtMalloc(out, bytes, AclApi.HUGE_PAGES_FIRST), device, "aclrtMalloc");
            return scratch.getLong(out);
        }
    }

    @Override
    public void free(int device, long address, long bytes) {
        // Freeing does not wait for queued work.
        CallChecks.releaseAfter(
                () -> streams.synchronizeDevice(device),
                () -> checks.check(api.aclrtFree(address), device, "aclrtFree"));
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        long bytes = source.size();
        int status = api.aclrtMemcpyAsync(target, bytes, source.address(), bytes, AclApi.HOST_TO_DEVICE, stream);
        checks.check(status, device, "aclrtMemcpyAsync");
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        long bytes = target.size();
        int status = api.aclrtMemcpyAsync(target.address(), bytes, source, bytes, AclApi.DEVICE_TO_HOST, stream);
        checks.check(status, device, "aclrtMemcpyAsync");
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        if ((source | target) % ALIGNMENT == 0) {
            int status = api.aclrtMemcpyAsync(target, bytes, source, bytes, AclApi.DEVICE_TO_DEVICE, stream);
            checks.check(status, device, "aclrtMemcpyAsync");
            return;
        }
        // Not every release can queue an unaligned copy. The blocking one takes any address, but waits for no stream.
        streams.synchronizeStream(device, stream);
        checks.check(api.aclrtMemcpy(target, bytes, source, bytes, AclApi.DEVICE_TO_DEVICE), device, "aclrtMemcpy");
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        int status = api.aclrtMemsetAsync(address, bytes, Byte.toUnsignedInt(value), bytes, stream);
        checks.check(status, device, "aclrtMemsetAsync");
    }

    @Override
    public long freeBytes(int device) {
        try (Scratch scratch = Scratch.open()) {
            return checks.longFrom(
                    device,
                    "aclrtGetMemInfo",
                    free -> api.aclrtGetMemInfo(AclApi.HIGH_BANDWIDTH_MEMORY, free, scratch.word()));
        }
    }

    @Override
    public int alignment() {
        return ALIGNMENT;
    }

    @Override
    public int padding() {
        return 32;
    }
}
