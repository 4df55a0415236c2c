package io.accelport.plugin.cuda;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.BackendUnavailableException;
import org.jspecify.annotations.Nullable;

/** The driver's status codes. Those that matter before it works have a name here, since it cannot give one then. */
final class CudaErrors {
    static final int INVALID_VALUE = 1;
    static final int STUB_LIBRARY = 34;
    static final int NO_DEVICE = 100;
    static final int NO_JIT_COMPILER = 221;
    static final int JIT_DISABLED = 223;
    static final int SYSTEM_NOT_READY = 802;
    static final int DRIVER_MISMATCH = 803;
    static final int COMPATIBILITY_UNSUPPORTED = 804;

    private CudaErrors() {}

    static DriverErrors of(CudaApi api) {
        return codes().text(status -> text(api, status)).build();
    }

    static DriverErrors.Builder codes() {
        return DriverErrors.builder(CudaProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 2)
                // The header says of each that the context, or the process, can do no more work.
                .codes(Kind.DEVICE_LOST, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911)
                // After an uncorrectable error of memory or of NVLink, nothing on the device can be trusted.
                .codes(Kind.DEVICE_LOST, 214, 220)
                .code(Kind.UNAVAILABLE, STUB_LIBRARY, "CUDA_ERROR_STUB_LIBRARY")
                .code(Kind.UNAVAILABLE, 46, "CUDA_ERROR_DEVICE_UNAVAILABLE")
                .code(Kind.UNAVAILABLE, NO_DEVICE, "CUDA_ERROR_NO_DEVICE")
                .code(Kind.UNAVAILABLE, SYSTEM_NOT_READY, "CUDA_ERROR_SYSTEM_NOT_READY")
                .code(Kind.UNAVAILABLE, DRIVER_MISMATCH, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH")
                .code(Kind.UNAVAILABLE, COMPATIBILITY_UNSUPPORTED, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE")
                .codes(Kind.UNSUPPORTED, 36, 217, NO_JIT_COMPILER, JIT_DISABLED, 801)
                .codes(Kind.BAD_ARGUMENT, INVALID_VALUE, 101, 200, 209, 218, 222, 400, 500, 701);
    }

    /** Explains a failure of the first calls. */
    static BackendUnavailableException cannotStart(DriverErrors errors, int status, String call, String location) {
        return switch (status) {
            case STUB_LIBRARY ->
                errors.unavailable(
                        status,
                        call,
                        location + " is the toolkit's stub library, not the NVIDIA driver.",
                        "Install the display driver, and keep the stubs folder out of LD_LIBRARY_PATH and"
                                + " ACCELPORT_CUDA_LIBRARY.");
            case NO_DEVICE ->
                errors.unavailable(
                                status,
                                call,
                                "The NVIDIA driver has no device.",
                                "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.")
                        .asAbsent();
            case DRIVER_MISMATCH, COMPATIBILITY_UNSUPPORTED ->
                errors.unavailable(
                        status,
                        call,
                        location + " does not match the NVIDIA kernel module.",
                        "Restart after a driver upgrade, or keep a CUDA compatibility package out of LD_LIBRARY_PATH.");
            case SYSTEM_NOT_READY ->
                errors.unavailable(
                        status, call, "The GPUs are not ready.", "On a machine with NVSwitch, start Fabric Manager.");
            default ->
                errors.unavailable(
                        status,
                        call,
                        "The NVIDIA driver did not start.",
                        "Check that nvidia-smi works, and that this user may open /dev/nvidia*.");
        };
    }

    private static @Nullable String text(CudaApi api, int status) {
        try (Scratch scratch = Scratch.open()) {
            long name = scratch.word();
            long sentence = scratch.word();
            // The stub fails these too, and so does a driver asked about a code that it does not know.
            if (api.cuGetErrorName(status, name) != 0 || api.cuGetErrorString(status, sentence) != 0) {
                return null;
            }
            return Scratch.stringAt(scratch.getLong(name)) + ": " + Scratch.stringAt(scratch.getLong(sentence));
        }
    }
}
