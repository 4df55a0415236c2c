package io.accelport.plugin.bang;

import static io.accelport.plugin.support.DriverErrors.NO_DEVICE;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.DriverException;
import java.util.Arrays;

/**
 * Devices. A thread has two bindings, CNRT's device and CNDrv's context, and Cambricon does not promise that setting one
 * sets the other. So both are set, and a token holds both: the context, with the ordinal plus one in its top byte.
 */
final class BangDevices implements DeviceGuardProvider {
    /** The token of a binding that found its device current, and so has nothing to undo. */
    private static final long UNCHANGED = -1;

    private static final int ORDINAL_SHIFT = 56;
    private static final int NO_ORDINAL = -1;
    private static final int NAME_BYTES = 256;

    private final CnrtApi runtime;
    private final CallChecks runtimeChecks;
    private final CndrvApi driver;
    private final CallChecks driverChecks;
    private final long[] handles;
    private final DeviceHandles contexts;

    private BangDevices(DriverSession session, Neuware neuware, long[] handles) {
        runtime = neuware.runtime();
        runtimeChecks = neuware.runtimeChecks();
        driver = neuware.driver();
        driverChecks = neuware.driverChecks();
        this.handles = handles;
        contexts = new DeviceHandles(session, "contexts", handles.length, this::acquire, this::release);
    }

    /** Initialises the driver, which has no call to undo that, and lists the devices. */
    static BangDevices start(DriverSession session, Neuware neuware) {
        int status = neuware.driver().cnInit(0);
        if (status != 0) {
            throw cannotStart(neuware.driverChecks(), status, "cnInit");
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            status = neuware.runtime().cnrtGetDeviceCount(out);
            if (status != 0 || scratch.getInt(out) == 0) {
                throw cannotStart(
                        neuware.runtimeChecks(), status != 0 ? status : BangErrors.NO_DEVICE, "cnrtGetDeviceCount");
            }
            long[] handles = new long[scratch.getInt(out)];
            for (int device = 0; device < handles.length; device++) {
                status = neuware.driver().cnDeviceGet(out, device);
                if (status != 0) {
                    throw cannotStart(neuware.driverChecks(), status, "cnDeviceGet");
                }
                handles[device] = scratch.getLong(out);
            }
            return new BangDevices(session, neuware, handles);
        }
    }

    private static BackendUnavailableException cannotStart(CallChecks checks, int status, String call) {
        String reason = switch (status) {
            case BangErrors.NO_DEVICE -> "The Cambricon driver has no device.";
            case BangErrors.DRIVER_MISMATCH -> "CNDrv does not match the Cambricon kernel driver.";
            case BangErrors.MIXED_GENERATIONS -> "The visible MLUs are of different generations.";
            default -> "The Cambricon driver did not start.";
        };
        String remedy = switch (status) {
            case BangErrors.DRIVER_MISMATCH -> "Install a kernel driver and a CNToolkit that belong together.";
            case BangErrors.MIXED_GENERATIONS -> "List those of one generation in MLU_VISIBLE_DEVICES.";
            default ->
                "Check that cnmon lists an MLU, and that neither CN_VISIBLE_DEVICES nor MLU_VISIBLE_DEVICES"
                        + " hides it.";
        };
        BackendUnavailableException failure = checks.errors().unavailable(status, call, reason, remedy);
        return status == BangErrors.NO_DEVICE ? failure.asAbsent() : failure;
    }

    private long acquire(int device) {
        return driverChecks.longFrom(
                device, "cnSharedContextAcquire", out -> driver.cnSharedContextAcquire(out, handles[device]));
    }

    private void release(int device, long context) {
        driverChecks.check(driver.cnSharedContextRelease(handles[device]), device, "cnSharedContextRelease");
    }

    @Override
    public int count() {
        return handles.length;
    }

    @Override
    public DeviceProperties properties(int device) {
        try (Scratch scratch = Scratch.open()) {
            long name = scratch.allocate(NAME_BYTES + 1);
            driverChecks.check(driver.cnDeviceGetName(name, NAME_BYTES, handles[device]), device, "cnDeviceGetName");
            long bytes = driverChecks.longFrom(
                    device, "cnDeviceTotalMem", out -> driver.cnDeviceTotalMem(out, handles[device]));
            int major = attribute(device, CnrtApi.ATTRIBUTE_CAPABILITY_MAJOR);
            int minor = attribute(device, CnrtApi.ATTRIBUTE_CAPABILITY_MINOR);
            int clusters = attribute(device, CnrtApi.ATTRIBUTE_CLUSTERS);
            int coresPerCluster = attribute(device, CnrtApi.ATTRIBUTE_CORES_PER_CLUSTER);
            // The architecture is named as in cncc's --bang-arch. A block is one core's task.
            return DeviceProperties.of(scratch.getString(name), bytes)
                    .withKind(DeviceKind.NPU)
                    .withArchitecture(major == 0 ? "" : "compute_" + major + minor)
                    .withComputeUnits(clusters * coresPerCluster)
                    .withMaxBlockThreads(1)
                    .withMaxAllocationBytes(bytes)
                    .withFp16(true)
                    .withFp64(false)
                    .withAttribute("compute_capability", major + "." + minor)
                    .withAttribute("clusters", Integer.toString(clusters))
                    .withAttribute("cores_per_cluster", Integer.toString(coresPerCluster));
        }
    }

    private int attribute(int device, int attribute) {
        return CallChecks.intIfKnown(out -> runtime.cnrtDeviceGetAttribute(out, attribute, device))
                .orElse(0);
    }

    boolean allMapMemory() {
        return Arrays.stream(handles).allMatch(this::mapsMemory);
    }

    private boolean mapsMemory(long handle) {
        int answer = CallChecks.intIfKnown(
                        out -> driver.cnDeviceGetAttribute(out, CndrvApi.ATTRIBUTE_VIRTUAL_MEMORY, handle))
                .orElse(0);
        return answer != 0;
    }

    @Override
    public long bind(int device) {
        long context = contexts.of(device);
        try (Scratch scratch = Scratch.open()) {
            long previousContext = currentContext(scratch, device);
            long out = scratch.word();
            int previous = runtime.cnrtGetDevice(out) == 0 ? scratch.getInt(out) : NO_ORDINAL;
            if (previousContext == context && previous == device) {
                return UNCHANGED;
            }
            if (previousContext >>> ORDINAL_SHIFT != 0) {
                throw new DriverException("The thread's context 0x" + Long.toHexString(previousContext)
                        + " is not an address, so it could not be restored.");
            }
            runtimeChecks.check(runtime.cnrtSetDevice(device), device, "cnrtSetDevice");
            // Where setting a device makes its context, a thread without one had only the default ordinal. Setting that
            // again would open device 0 for nothing.
            if (previous == 0 && previousContext == 0 && currentContext(scratch, device) != 0) {
                previous = NO_ORDINAL;
            }
            long token = previousContext | (previous + 1L) << ORDINAL_SHIFT;
            int status = driver.cnCtxSetCurrent(context);
            if (status != 0) {
                RuntimeException failure = driverChecks.errors().failure(status, device, "cnCtxSetCurrent");
                restore(token);
                throw failure;
            }
            return token;
        }
    }

    private long currentContext(Scratch scratch, int device) {
        long out = scratch.word();
        driverChecks.check(driver.cnCtxGetCurrent(out), device, "cnCtxGetCurrent");
        return scratch.getLong(out);
    }

    @Override
    public void restore(long token) {
        if (token == UNCHANGED) {
            return;
        }
        int ordinal = (int) (token >>> ORDINAL_SHIFT) - 1;
        int status = ordinal == NO_ORDINAL ? 0 : runtime.cnrtSetDevice(ordinal);
        // Setting fails only for a context that its owner has destroyed meanwhile. The thread then gets none.
        if (driver.cnCtxSetCurrent(token & ((1L << ORDINAL_SHIFT) - 1)) != 0) {
            driverChecks.check(driver.cnCtxSetCurrent(0), NO_DEVICE, "cnCtxSetCurrent");
        }
        runtimeChecks.check(status, ordinal, "cnrtSetDevice");
    }

    @Override
    public long context(int device) {
        return contexts.of(device);
    }
}
