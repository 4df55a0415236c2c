package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import java.util.Objects;

/**
 * Devices. Each {@code aclrtSetDevice} takes a reference, so it is called once, and threads are bound by the device's
 * default context. A token is the context that was current. AscendCL cannot unbind a thread that had none.
 */
final class NpuDevices implements DeviceGuardProvider {
    private static final long NOTHING_TO_UNDO = 0;

    private final Cann cann;
    private final AclApi api;
    private final CallChecks checks;
    private final int count;
    private final boolean answersUnopened;
    private final DeviceHandles contexts;

    private NpuDevices(DriverSession session, Cann cann, int count) {
        this.cann = cann;
        api = cann.api();
        checks = cann.checks();
        this.count = count;
        answersUnopened = cann.library().has("aclrtGetDeviceInfo");
        contexts = new DeviceHandles(session, "contexts", count, this::open, this::reset);
    }

    static NpuDevices list(DriverSession session, Cann cann) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = cann.api().aclrtGetDeviceCount(out);
            if (status != 0 || scratch.getInt(out) == 0) {
                throw Cann.cannotStart(
                        cann.checks().errors(), status != 0 ? status : AclErrors.NO_DEVICE, "aclrtGetDeviceCount");
            }
            return new NpuDevices(session, cann, scratch.getInt(out));
        }
    }

    private long open(int device) {
        long previous = currentContext();
        checks.check(api.aclrtSetDevice(device), device, "aclrtSetDevice");
        try {
            return checks.longFrom(device, "aclrtGetCurrentContext", api::aclrtGetCurrentContext);
        } catch (RuntimeException e) {
            int unused = api.aclrtResetDevice(device);
            throw e;
        } finally {
            restore(previous);
        }
    }

    private void reset(int device, long context) {
        long previous = currentContext();
        try {
            checks.check(api.aclrtResetDevice(device), device, "aclrtResetDevice");
        } finally {
            // The context of a device that was reset must not be set.
            restore(previous == context ? NOTHING_TO_UNDO : previous);
        }
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public DeviceProperties properties(int device) {
        String chip = api.aclrtGetSocName();
        long bytes = attribute(device, AclApi.ATTRIBUTE_TOTAL_BYTES);
        if (chip == null || bytes == 0) {
            // Older releases describe only an open device.
            long token = bind(device);
            try (Scratch scratch = Scratch.open()) {
                chip = api.aclrtGetSocName();
                bytes = checks.longFrom(
                        device,
                        "aclrtGetMemInfo",
                        total -> api.aclrtGetMemInfo(AclApi.HIGH_BANDWIDTH_MEMORY, scratch.word(), total));
            } finally {
                restore(token);
            }
        }
        long cores = attribute(device, AclApi.ATTRIBUTE_AI_CORES);
        // A block is one core's task, and the cores have no double precision.
        DeviceProperties properties = DeviceProperties.of(Objects.requireNonNullElse(chip, "Ascend NPU"), bytes)
                .withKind(DeviceKind.NPU)
                .withArchitecture(chip == null ? "" : chip.split(" ", 2)[0])
                .withComputeUnits((int) cores)
                .withMaxBlockThreads(1)
                .withMaxAllocationBytes(bytes)
                .withFp16(true)
                .withFp64(false);
        properties = withCount(properties, "ai_cores", cores);
        return withCount(properties, "vector_cores", attribute(device, AclApi.ATTRIBUTE_VECTOR_CORES));
    }

    private static DeviceProperties withCount(DeviceProperties properties, String key, long count) {
        return count == 0 ? properties : properties.withAttribute(key, Long.toString(count));
    }

    /** Returns 0 for what the release or the chip does not know. */
    private long attribute(int device, int attribute) {
        if (!answersUnopened) {
            return 0;
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            if (api.aclrtGetDeviceInfo(device, attribute, out) == 0) {
                return scratch.getLong(out);
            }
            cann.forgetFailure();
            return 0;
        }
    }

    @Override
    public long bind(int device) {
        long context = contexts.of(device);
        long previous = currentContext();
        if (previous == context) {
            return NOTHING_TO_UNDO;
        }
        checks.check(api.aclrtSetCurrentContext(context), device, "aclrtSetCurrentContext");
        return previous;
    }

    /** Returns 0 for a thread that has none, where the call fails. */
    private long currentContext() {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            if (api.aclrtGetCurrentContext(out) == 0) {
                return scratch.getLong(out);
            }
            cann.forgetFailure();
            return 0;
        }
    }

    @Override
    public void restore(long token) {
        // Setting fails only for a context that is gone, and then there is no binding to bring back.
        if (token != NOTHING_TO_UNDO && api.aclrtSetCurrentContext(token) != 0) {
            cann.forgetFailure();
        }
    }

    @Override
    public long context(int device) {
        return contexts.of(device);
    }
}
