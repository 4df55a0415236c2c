package io.accelport.plugin.cuda;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.plugin.support.gpu.GpuBlas;
import io.accelport.spi.ElementType;
import java.lang.invoke.MethodHandles;

/** Matrix products and handles of cuBLAS. */
final class Cublas extends GpuBlas {
    private static final int FIRST_MAJOR_WITH_BFLOAT16 = 8;

    private final LazyLibrary<CublasApi> library;
    private final CallChecks checks;
    private final boolean[] hasBfloat16;

    private Cublas(LazyLibrary<CublasApi> library, CallChecks checks, CudaDevices devices) {
        super(
                "cublas",
                library,
                checks,
                new Numbers(
                        CublasApi.PLAIN,
                        CublasApi.TRANSPOSED,
                        CublasApi.SINGLE_PRECISION_SUMS,
                        CublasApi.DEFAULT_ALGORITHM));
        this.library = library;
        this.checks = checks;
        hasBfloat16 = new boolean[devices.count()];
        for (int device = 0; device < hasBfloat16.length; device++) {
            hasBfloat16[device] = devices.attribute(device, CudaApi.ATTRIBUTE_CAPABILITY_MAJOR)
                            .orElse(0)
                    >= FIRST_MAJOR_WITH_BFLOAT16;
        }
    }

    static Cublas of(DriverSession session, CudaToolkit toolkit, CudaDevices devices) {
        LazyLibrary<CublasApi> library = new LazyLibrary<>(
                session, OPTION, toolkit::cublas, found -> found.bind(MethodHandles.lookup(), CublasApi.class));
        return new Cublas(library, new CallChecks(errors(), CublasApi.class), devices);
    }

    static DriverErrors errors() {
        return DriverErrors.builder(CudaProvider.TYPE)
                .code(Kind.OTHER, 1, "CUBLAS_STATUS_NOT_INITIALIZED")
                .code(Kind.OUT_OF_MEMORY, 3, "CUBLAS_STATUS_ALLOC_FAILED")
                .code(Kind.BAD_ARGUMENT, 7, "CUBLAS_STATUS_INVALID_VALUE")
                .code(Kind.UNSUPPORTED, 8, "CUBLAS_STATUS_ARCH_MISMATCH")
                .code(Kind.OTHER, 11, "CUBLAS_STATUS_MAPPING_ERROR")
                .code(Kind.OTHER, 13, "CUBLAS_STATUS_EXECUTION_FAILED")
                .code(Kind.OTHER, 14, "CUBLAS_STATUS_INTERNAL_ERROR")
                .code(Kind.UNSUPPORTED, 15, "CUBLAS_STATUS_NOT_SUPPORTED")
                .build();
    }

    @Override
    public String library(int device) {
        return "cuBLAS " + property(CublasApi.MAJOR_VERSION) + "." + property(CublasApi.MINOR_VERSION) + "."
                + property(CublasApi.PATCH_LEVEL);
    }

    private int property(int which) {
        CublasApi api = library.get();
        return CallChecks.intIfKnown(out -> api.cublasGetProperty(which, out)).orElse(0);
    }

    @Override
    public boolean supports(int device, ElementType type) {
        return type == ElementType.FLOAT32
                || type == ElementType.FLOAT16
                || (type == ElementType.BFLOAT16 && hasBfloat16[device]);
    }

    /** By default cuBLAS may add the parts of a long sum in the 16 bits of the result. */
    @Override
    public long createHandle(int device, long stream) {
        long handle = super.createHandle(device, stream);
        int status = library.get().cublasSetMathMode(handle, CublasApi.NO_REDUCED_PRECISION_SUMS);
        if (status != 0) {
            library.get().destroy(handle);
        }
        checks.check(status, device, "cublasSetMathMode");
        return handle;
    }
}
