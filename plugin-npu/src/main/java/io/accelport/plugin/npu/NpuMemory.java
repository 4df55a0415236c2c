package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.BackendContext;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;

/** Device memory and copies. */
final class NpuMemory implements AllocatorHooks {
    private static final int ALIGNMENT = 64;
    private static final long GIGANTIC_PAGE_BYTES = 1L << 30;
    private static final long STAGE_BYTES = 2 << 20;

    private final BackendContext context;
    private final Cann cann;
    private final AclApi api;
    private final CallChecks checks;
    private final NpuStreams streams;
    private final IpcImports imports;

    NpuMemory(BackendContext context, Cann cann, NpuStreams streams, IpcImports imports) {
        this.context = context;
        this.cann = cann;
        api = cann.api();
        checks = cann.checks();
        this.streams = streams;
        this.imports = imports;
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
        if (!needsStaging(target)) {
            queueCopy(device, stream, source.address(), target, source.size(), AclApi.HOST_TO_DEVICE);
            return;
        }
        inStages(device, stream, source.size(), (stage, offset, bytes) -> {
            queueCopy(device, stream, source.address() + offset, stage, bytes, AclApi.HOST_TO_DEVICE);
            queueCopy(device, stream, stage, target + offset, bytes, AclApi.DEVICE_TO_DEVICE);
        });
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        if (!needsStaging(source)) {
            queueCopy(device, stream, source, target.address(), target.size(), AclApi.DEVICE_TO_HOST);
            return;
        }
        inStages(device, stream, target.size(), (stage, offset, bytes) -> {
            queueCopy(device, stream, source + offset, stage, bytes, AclApi.DEVICE_TO_DEVICE);
            queueCopy(device, stream, stage, target.address() + offset, bytes, AclApi.DEVICE_TO_HOST);
        });
    }

    /** An import from another device takes only queued copies on the device, and a key does not say where it is from. */
    private boolean needsStaging(long address) {
        return imports.contains(address) && canQueueCopy(address, 0);
    }

    private interface Stage {
        void queue(long stage, long offset, long bytes);
    }

    /** Moves the bytes through memory of this device's own, and waits for the stream so that it can free that. */
    private void inStages(int device, long stream, long bytes, Stage step) {
        refuseCapture(stream, "a copy between the host and imported memory");
        long stage = allocate(device, STAGE_BYTES);
        try {
            for (long offset = 0; offset < bytes; offset += STAGE_BYTES) {
                step.queue(stage, offset, Math.min(STAGE_BYTES, bytes - offset));
            }
        } finally {
            CallChecks.releaseAfter(
                    () -> streams.synchronizeStream(device, stream),
                    () -> checks.check(api.aclrtFree(stage), device, "aclrtFree"));
        }
    }

    private void refuseCapture(long stream, String work) {
        if (streams.capturing().contains(stream)) {
            throw new UnsupportedFeatureException("AscendCL cannot capture " + work + ", which needs a wait.");
        }
    }

    boolean canQueueCopy(long source, long target) {
        return cann.queuesUnalignedCopies() || (source | target) % ALIGNMENT == 0;
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        if (canQueueCopy(source, target)) {
            queueCopy(device, stream, source, target, bytes, AclApi.DEVICE_TO_DEVICE);
            return;
        }
        refuseCapture(stream, "a copy whose addresses are not multiples of " + ALIGNMENT);
        // The blocking copy takes any address, but waits for no stream.
        streams.synchronizeStream(device, stream);
        checks.check(api.aclrtMemcpy(target, bytes, source, bytes, AclApi.DEVICE_TO_DEVICE), device, "aclrtMemcpy");
    }

    private void queueCopy(int device, long stream, long source, long target, long bytes, int direction) {
        checks.check(api.aclrtMemcpyAsync(target, bytes, source, bytes, direction, stream), device, "aclrtMemcpyAsync");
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

    /** A queued copy with pageable memory returns only once it has run. */
    @Override
    public boolean needsPinnedMemory() {
        return true;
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
