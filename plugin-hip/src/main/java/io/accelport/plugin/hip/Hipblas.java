package io.accelport.plugin.hip;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.plugin.support.gpu.GpuBlas;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.ElementType;
import java.lang.invoke.MethodHandles;

/** Matrix products and handles of hipBLAS. */
final class Hipblas extends GpuBlas {
    private final LazyLibrary<HipblasApi> library;
    private final HipVersion version;

    private Hipblas(LazyLibrary<HipblasApi> library, HipVersion version) {
        super(
                "hipblas",
                library,
                new CallChecks(errors(), HipblasApi.class),
                new Numbers(
                        HipblasApi.PLAIN,
                        HipblasApi.TRANSPOSED,
                        HipblasApi.SINGLE_PRECISION_SUMS,
                        HipblasApi.DEFAULT_ALGORITHM));
        this.library = library;
        this.version = version;
    }

    static Hipblas of(DriverSession session, HipVersion version) {
        return new Hipblas(new LazyLibrary<>(session, OPTION, () -> Rocm.hipblas(version), Hipblas::bind), version);
    }

    private static HipblasApi bind(DriverLibrary found) {
        // ROCm 6 added this function. Before it, the plain products take other numbers for the data types.
        if (!found.has("hipblasGemmExWithFlags")) {
            throw new BackendUnavailableException(
                    found.location() + " is not the hipBLAS of ROCm 6 or later. Install a newer one.");
        }
        return found.bind(MethodHandles.lookup(), HipblasApi.class);
    }

    private static DriverErrors errors() {
        return DriverErrors.builder(HipProvider.TYPE)
                .code(Kind.OTHER, 1, "HIPBLAS_STATUS_NOT_INITIALIZED")
                .code(Kind.OUT_OF_MEMORY, 2, "HIPBLAS_STATUS_ALLOC_FAILED")
                .code(Kind.BAD_ARGUMENT, 3, "HIPBLAS_STATUS_INVALID_VALUE")
                .code(Kind.OTHER, 4, "HIPBLAS_STATUS_MAPPING_ERROR")
                .code(Kind.OTHER, 5, "HIPBLAS_STATUS_EXECUTION_FAILED")
                .code(Kind.OTHER, 6, "HIPBLAS_STATUS_INTERNAL_ERROR")
                .code(Kind.UNSUPPORTED, 7, "HIPBLAS_STATUS_NOT_SUPPORTED")
                .code(Kind.UNSUPPORTED, 8, "HIPBLAS_STATUS_ARCH_MISMATCH")
                .build();
    }

    /** The library has no call that tells its version. */
    @Override
    public String library(int device) {
        library.get();
        return "hipBLAS on " + version;
    }

    @Override
    public boolean supports(int device, ElementType type) {
        return type == ElementType.FLOAT32 || type == ElementType.FLOAT16 || type == ElementType.BFLOAT16;
    }
}
