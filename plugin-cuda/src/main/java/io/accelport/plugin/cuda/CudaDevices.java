package io.accelport.plugin.cuda;

import static io.accelport.plugin.support.DriverErrors.NO_DEVICE;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Devices, each bound through its primary context, which the CUDA runtime and the libraries on top of it use too. A
 * token is the context that was current, or 0 for none.
 */
final class CudaDevices implements DeviceGuardProvider {
    /** The token of a binding that found its device current, and so has nothing to undo. */
    private static final long UNCHANGED = -1;

    private static final int NAME_BYTES = 256;
    private static final int FIRST_WITH_FP16 = 53;

    private final CudaApi api;
    private final CallChecks checks;
    private final int[] handles;
    private final DeviceHandles contexts;

    private CudaDevices(DriverSession session, CudaApi api, CallChecks checks, int[] handles) {
        this.api = api;
        this.checks = checks;
        this.handles = handles;
        contexts = new DeviceHandles(
                session,
                "contexts",
                handles.length,
                device -> checks.longFrom(
                        device, "cuDevicePrimaryCtxRetain", out -> api.cuDevicePrimaryCtxRetain(out, handles[device])),
                (device, context) -> checks.check(
                        api.cuDevicePrimaryCtxRelease(handles[device]), device, "cuDevicePrimaryCtxRelease"));
    }

    /** Initialises the driver, which has no call to undo that, and lists the devices. */
    static CudaDevices start(DriverSession session, CudaApi api, CallChecks checks) {
        String location = session.library().location();
        int status = api.cuInit(0);
        if (status != 0) {
            throw CudaErrors.cannotStart(checks.errors(), status, "cuInit", location);
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            status = api.cuDeviceGetCount(out);
            if (status != 0 || scratch.getInt(out) == 0) {
                status = status != 0 ? status : CudaErrors.NO_DEVICE;
                throw CudaErrors.cannotStart(checks.errors(), status, "cuDeviceGetCount", location);
            }
            int[] handles = new int[scratch.getInt(out)];
            for (int device = 0; device < handles.length; device++) {
                status = api.cuDeviceGet(out, device);
                if (status != 0) {
                    throw CudaErrors.cannotStart(checks.errors(), status, "cuDeviceGet", location);
                }
                handles[device] = scratch.getInt(out);
            }
            return new CudaDevices(session, api, checks, handles);
        }
    }

    @Override
    public int count() {
        return handles.length;
    }

    @Override
    public DeviceProperties properties(int device) {
        try (Scratch scratch = Scratch.open()) {
            long name = scratch.allocate(NAME_BYTES + 1);
            checks.check(api.cuDeviceGetName(name, NAME_BYTES, handle(device)), device, "cuDeviceGetName");
            long bytes = checks.longFrom(device, "cuDeviceTotalMem", out -> api.cuDeviceTotalMem(out, handle(device)));
            int major = number(device, CudaApi.ATTRIBUTE_CAPABILITY_MAJOR);
            int minor = number(device, CudaApi.ATTRIBUTE_CAPABILITY_MINOR);
            int multiprocessors = number(device, CudaApi.ATTRIBUTE_MULTIPROCESSORS);
            return DeviceProperties.of(scratch.getString(name), bytes)
                    .withKind(DeviceKind.GPU)
                    .withArchitecture("sm_" + major + minor)
                    .withComputeUnits(multiprocessors)
                    .withMaxBlockThreads(number(device, CudaApi.ATTRIBUTE_MOST_THREADS))
                    .withMaxSharedBytes(number(device, CudaApi.ATTRIBUTE_MOST_SHARED_BYTES))
                    .withMaxAllocationBytes(bytes)
                    .withFp16(major * 10 + minor >= FIRST_WITH_FP16)
                    .withFp64(true)
                    .withAttribute("compute_capability", major + "." + minor)
                    .withAttribute("multiprocessors", Integer.toString(multiprocessors))
                    .withAttribute("warp_size", Integer.toString(number(device, CudaApi.ATTRIBUTE_WARP_SIZE)));
        }
    }

    private int number(int device, int attribute) {
        return attribute(device, attribute).orElse(0);
    }

    OptionalInt attribute(int device, int attribute) {
        return CallChecks.intIfKnown(out -> api.cuDeviceGetAttribute(out, attribute, handle(device)));
    }

    boolean allHave(int attribute) {
        return IntStream.range(0, count())
                .allMatch(device -> attribute(device, attribute).orElse(0) != 0);
    }

    /** A driver before release 12 does not know the attribute, and has IPC wherever addressing is unified. */
    boolean allHaveIpc() {
        return allHave(CudaApi.ATTRIBUTE_UNIFIED_ADDRESSING)
                && IntStream.range(0, count())
                        .allMatch(device ->
                                attribute(device, CudaApi.ATTRIBUTE_IPC).orElse(1) != 0);
    }

    /** Returns the device's {@code CUdevice}. */
    int handle(int device) {
        return handles[device];
    }

    @Override
    public long bind(int device) {
        long context = contexts.of(device);
        long previous;
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            checks.check(api.cuCtxGetCurrent(out), device, "cuCtxGetCurrent");
            previous = scratch.getLong(out);
        }
        if (previous == context) {
            return UNCHANGED;
        }
        checks.check(api.cuCtxSetCurrent(context), device, "cuCtxSetCurrent");
        return previous;
    }

    @Override
    public void restore(long token) {
        // Setting fails only for a context that its owner has destroyed meanwhile. The thread then gets none.
        if (token != UNCHANGED && api.cuCtxSetCurrent(token) != 0) {
            checks.check(api.cuCtxSetCurrent(0), NO_DEVICE, "cuCtxSetCurrent");
        }
    }

    @Override
    public long context(int device) {
        return contexts.of(device);
    }
}
