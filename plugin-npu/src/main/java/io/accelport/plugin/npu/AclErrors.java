package io.accelport.plugin.npu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;

/** AscendCL's status codes. It has no call that names one, only the failing thread's latest message. */
final class AclErrors {
    static final int ALREADY_INITIALIZED = 100002;
    static final int STUB_LIBRARY = 100039;
    static final int NO_DEVICE = 207004;

    private AclErrors() {}

    static DriverErrors of(AclApi api) {
        return DriverErrors.builder(NpuProvider.TYPE)
                .code(Kind.OUT_OF_MEMORY, 200000, "allocation failed")
                .code(Kind.OUT_OF_MEMORY, 207001, "out of memory")
                .code(Kind.OUT_OF_MEMORY, 207018, "device memory exhausted")
                // Later tasks would still run after these, but on what the failed one left behind.
                .code(Kind.DEVICE_LOST, 507014, "AI core timeout")
                .code(Kind.DEVICE_LOST, 507015, "AI core exception")
                .code(Kind.DEVICE_LOST, 507016, "AI core trap")
                .code(Kind.DEVICE_LOST, 507017, "AI CPU timeout")
                .code(Kind.DEVICE_LOST, 507018, "AI CPU exception")
                .code(Kind.DEVICE_LOST, 507034, "vector core timeout")
                .code(Kind.DEVICE_LOST, 507035, "vector core exception")
                .code(Kind.DEVICE_LOST, 507036, "vector core trap")
                .code(Kind.DEVICE_LOST, 507053, "device memory fault")
                .code(Kind.DEVICE_LOST, 507054, "uncorrectable memory error")
                .code(Kind.UNAVAILABLE, STUB_LIBRARY, "stub library")
                .code(Kind.UNAVAILABLE, NO_DEVICE, "no device")
                .code(Kind.UNSUPPORTED, 200001, "call not supported")
                .code(Kind.UNSUPPORTED, 207000, "feature not supported")
                .code(Kind.BAD_ARGUMENT, 100000, "bad parameter")
                .code(Kind.BAD_ARGUMENT, 107000, "bad parameter")
                .code(Kind.BAD_ARGUMENT, 107001, "bad device")
                .code(Kind.BAD_ARGUMENT, 107003, "stream of another context")
                .code(Kind.BAD_ARGUMENT, 107008, "unaligned address")
                .code(Kind.BAD_ARGUMENT, 107017, "bad handle")
                .code(Kind.BAD_ARGUMENT, 200002, "bad device")
                .code(Kind.OTHER, 100001, "not initialised")
                .code(Kind.OTHER, ALREADY_INITIALIZED, "already initialised")
                .code(Kind.OTHER, 100037, "already finalised")
                .code(Kind.OTHER, 107002, "no context")
                .code(Kind.OTHER, 207007, "out of events")
                .code(Kind.OTHER, 207008, "out of streams")
                .code(Kind.OTHER, 500000, "internal error")
                .code(Kind.OTHER, 507046, "stream timeout")
                .code(Kind.OTHER, 507899, "driver error")
                .code(Kind.OTHER, 507903, "capture invalidated")
                .text(status -> api.aclGetRecentErrMsg())
                .build();
    }
}
