package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.accelport.doubles.HeaderProbe;
import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.gpu.BlasCalls;
import io.accelport.plugin.support.gpu.CompilerCalls;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.vendortests.Declarations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The declarations against NVIDIA's own driver library, the headers of NVRTC and cuBLAS, and cuBLAS's stub. */
@Tag("slow")
class RealLibrariesTest {
    private static Path file(String name) {
        return Prerequisites.condaEnvironment("cuda-declarations", "cuda-nvrtc-dev, libcublas-dev and cuda-compat-impl")
                .resolve(name);
    }

    private static Path header(String name) {
        return file("targets/x86_64-linux/include").resolve(name);
    }

    private static HeaderProbe probe(String header) {
        return HeaderProbe.of(
                header(header), "-isystem", Prerequisites.cudaHeaders().toString());
    }

    @Test
    void theRealDriverExportsEverySymbol() {
        Declarations.assertExportedBy(
                file("cuda-compat/libcuda.so.1"), CudaApi.class, CudaMappingApi.class, CudaGraphApi.class);
    }

    @Test
    void withoutAGpuTheRealDriverIsUnavailableWithItsOwnCode() {
        BackendContext options = BackendContext.of(
                Map.of("library", file("cuda-compat/libcuda.so.1").toString()));
        assumeFalse(Files.exists(Path.of("/dev/nvidiactl")), "This machine may have an NVIDIA GPU.");
        assertThatExceptionOfType(BackendUnavailableException.class)
                .isThrownBy(() -> new CudaProvider().open(options))
                .withMessageContainingAll("cuInit gave code", "CUDA_ERROR_", "nvidia-smi");
    }

    @Test
    void nvrtcIsDeclaredAsItsHeaderSays() throws IOException {
        String header = Files.readString(header("nvrtc.h"), ISO_8859_1).replace("*nvrtc", "* nvrtc");
        Declarations.assertParameters(probe("nvrtc.h"), header, NvrtcApi.class);
        Declarations.assertConstants(probe("nvrtc.h"), """
                INVALID_OPTION NVRTC_ERROR_INVALID_OPTION
                COMPILATION_FAILED NVRTC_ERROR_COMPILATION
                """, CompilerCalls.class);
    }

    @Test
    void cublasIsDeclaredAsItsHeaderSays() throws IOException {
        HeaderProbe probe = probe("cublas_v2.h");
        String header = Files.readString(header("cublas_api.h"), ISO_8859_1)
                .replaceAll("(cublas(Create|Destroy|SetStream))_v2", "$1");
        Declarations.assertParameters(probe, header, CublasApi.class);
        Declarations.assertConstants(probe, """
                PLAIN CUBLAS_OP_N
                TRANSPOSED CUBLAS_OP_T
                SINGLE_PRECISION_SUMS CUBLAS_COMPUTE_32F
                DEFAULT_ALGORITHM CUBLAS_GEMM_DEFAULT
                NO_REDUCED_PRECISION_SUMS CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION
                MAJOR_VERSION MAJOR_VERSION
                MINOR_VERSION MINOR_VERSION
                PATCH_LEVEL PATCH_LEVEL
                FLOAT32 CUDA_R_32F
                FLOAT16 CUDA_R_16F
                BFLOAT16 CUDA_R_16BF
                """, CublasApi.class, BlasCalls.class);
        probe.values(List.of(
                        "CUBLAS_STATUS_ALLOC_FAILED",
                        "CUBLAS_STATUS_INVALID_VALUE",
                        "CUBLAS_STATUS_ARCH_MISMATCH",
                        "CUBLAS_STATUS_NOT_SUPPORTED"))
                .forEach((name, code) -> assertThat(
                                Cublas.errors().describe(code.intValue(), 0, "").text())
                        .isEqualTo(name));
        Declarations.assertExportedBy(file("targets/x86_64-linux/lib/stubs/libcublas.so"), CublasApi.class);
    }
}
