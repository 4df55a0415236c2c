package io.accelport.plugin.npu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import java.util.Set;
import java.util.stream.IntStream;

/** AscendCL's status codes. It has no call that names one, only the failing thread's latest message. */
final class AclErrors {
    static final int ALREADY_INITIALIZED = 100002;
    static final int ALREADY_FINALIZED = 100037;
    static final int STUB_LIBRARY = 100039;
    static final int BAD_PARAMETER = 107000;
    static final int NO_DEVICE = 207004;

    /** The two timeouts, a failed call of the kernel driver, and a capture that was invalidated. */
    private static final Set<Integer> HARMLESS_IN_A_WAIT = Set.of(507046, 507047, 507899, 507903);

    private AclErrors() {}

    static DriverErrors of(AclApi api) {
        return codes(api).build();
    }

    /**
     * The table for waits and queries. There, a code of the device's own range is that of a task which failed, whether
     * or not this release of the plugin has a name for it.
     */
    static DriverErrors ofWaits(AclApi api) {
        int[] failedTasks = IntStream.range(507000, 508000)
                .filter(code -> !HARMLESS_IN_A_WAIT.contains(code))
                .toArray();
        return codes(api).codes(Kind.DEVICE_LOST, failedTasks).build();
    }

    private static DriverErrors.Builder codes(AclApi api) {
        return DriverErrors.builder(NpuProvider.TYPE)
                .code(Kind.OUT_OF_MEMORY, 200000, "allocation failed")
                .code(Kind.OUT_OF_MEMORY, 207001, "out of memory")
                .code(Kind.OUT_OF_MEMORY, 207018, "device memory exhausted")
                .code(Kind.DEVICE_LOST, 507001, "task scheduler error")
                .code(Kind.DEVICE_LOST, 507010, "lost heartbeat")
                .code(Kind.DEVICE_LOST, 507013, "DMA error")
                .code(Kind.DEVICE_LOST, 507014, "AI core timeout")
                .code(Kind.DEVICE_LOST, 507015, "AI core exception")
                .code(Kind.DEVICE_LOST, 507016, "AI core trap")
                .code(Kind.DEVICE_LOST, 507017, "AI CPU timeout")
                .code(Kind.DEVICE_LOST, 507018, "AI CPU exception")
                .code(Kind.DEVICE_LOST, 507034, "vector core timeout")
                .code(Kind.DEVICE_LOST, 507035, "vector core exception")
                .code(Kind.DEVICE_LOST, 507036, "vector core trap")
                .code(Kind.DEVICE_LOST, 507042, "AI core read out of bounds")
                .code(Kind.DEVICE_LOST, 507043, "AI core write out of bounds")
                .code(Kind.DEVICE_LOST, 507044, "vector core read out of bounds")
                .code(Kind.DEVICE_LOST, 507045, "vector core write out of bounds")
                .code(Kind.DEVICE_LOST, 507048, "FFTS+ timeout")
                .code(Kind.DEVICE_LOST, 507049, "FFTS+ exception")
                .code(Kind.DEVICE_LOST, 507050, "FFTS+ trap")
                .code(Kind.DEVICE_LOST, 507053, "device memory fault")
                .code(Kind.DEVICE_LOST, 507054, "uncorrectable memory error")
                .code(Kind.DEVICE_LOST, 507055, "suspected device memory fault")
                .code(Kind.DEVICE_LOST, 507056, "link error")
                .code(Kind.DEVICE_LOST, 507057, "suspected remote error")
                .code(Kind.DEVICE_LOST, 507901, "connection to the device closed")
                .code(Kind.DEVICE_LOST, 507915, "CCU timeout")
                .code(Kind.DEVICE_LOST, 507916, "CCU exception")
                .code(Kind.UNAVAILABLE, STUB_LIBRARY, "stub library")
                .code(Kind.UNAVAILABLE, NO_DEVICE, "no device")
                .code(Kind.UNSUPPORTED, 200001, "call not supported")
                .code(Kind.UNSUPPORTED, 207000, "feature not supported")
                .code(Kind.BAD_ARGUMENT, 100000, "bad parameter")
                .code(Kind.BAD_ARGUMENT, BAD_PARAMETER, "bad parameter")
                .code(Kind.BAD_ARGUMENT, 107001, "bad device")
                .code(Kind.BAD_ARGUMENT, 107003, "stream of another context")
                .code(Kind.BAD_ARGUMENT, 107008, "unaligned address")
                .code(Kind.BAD_ARGUMENT, 107017, "bad handle")
                .code(Kind.BAD_ARGUMENT, 200002, "bad device")
                .code(Kind.OTHER, 100001, "not initialised")
                .code(Kind.OTHER, ALREADY_INITIALIZED, "already initialised")
                .code(Kind.OTHER, ALREADY_FINALIZED, "already finalised")
                .code(Kind.OTHER, 107002, "no context")
                .code(Kind.OTHER, 207007, "out of events")
                .code(Kind.OTHER, 207008, "out of streams")
                .code(Kind.OTHER, 500000, "internal error")
                .code(Kind.OTHER, 507046, "stream timeout")
                .code(Kind.OTHER, 507899, "driver error")
                .code(Kind.OTHER, 507903, "capture invalidated")
                .text(status -> api.aclGetRecentErrMsg());
    }
}
