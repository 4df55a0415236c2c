package io.accelport.system.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.cli.Main;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.RealRuntime;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.GemmImplementation;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Matrix products through the runtime, on each implementation. */
class GemmTest {
    private static Accelport hostWith(String option, String value) {
        return Accelport.open(options -> options.backendOption("host", option, value));
    }

    @Test
    void openBlasMatchesDoublePrecision() {
        Prerequisites.library("libopenblas.so.0", "libopenblas0-pthread");
        try (Accelport port = Accelport.open()) {
            Device host = port.device("host:0");
            assertThat(host.gemmImplementation(ElementType.FLOAT32).name()).startsWith("OpenBLAS 0.");
            assertThat(host.gemmImplementation(ElementType.FLOAT16).reason().orElseThrow())
                    .contains("has no FLOAT16 product");
            Products.expectAllRight(host, ElementType.FLOAT32);
            assertThat(port.openHandles()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "FLOAT16", "BFLOAT16"})
    void theJavaKernelMatchesDoublePrecision(ElementType type) {
        try (Accelport port = hostWith("gemm", "Kernel ")) {
            assertThat(port.device("host:0").gemmImplementation(type).name()).isEqualTo("Java kernel");
            Products.expectAllRight(port.device("host:0"), type);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource(names = {"POCL", "INTEL"})
    void bothFormsOfThePortableKernelMatchDoublePrecision(RealRuntime driver) {
        driver.runMain(Map.of(), Products.class, "kernel");
    }

    @Tag("slow")
    @Test
    void clBlastMatchesDoublePrecisionAndKeepsTheRules() {
        Prerequisites.library("libclblast.so.1", "libclblast1");
        RealRuntime.POCL.runMain(Map.of(), Products.class, "library");

        String command = "conformance --type opencl --option gemm=library --rules X --timeout 150";
        // X6 is for 16-bit types, which are left to the kernel.
        assertThat(RealRuntime.POCL.runMain(Map.of(), Main.class, command.split(" ", -1)))
                .contains("8 passed");
    }

    @Test
    void withoutTheLibraryAKernelServesAndSaysWhy() {
        try (Accelport port = hostWith("blas_library", "/nowhere/libopenblas.so.0")) {
            GemmImplementation used = port.device("host:0").gemmImplementation(ElementType.FLOAT32);
            assertThat(used.isLibrary()).isFalse();
            assertThat(used.reason().orElseThrow()).contains("/nowhere/libopenblas.so.0");
            Products.expectRight(port.device("host:0").defaultStream(), Gemm.of(5, 7, 3));
        }
    }

    @Test
    void aMistypedOptionAndADeviceWithoutKernelsAreRefused() {
        try (Accelport port = hostWith("gemm", "kernal")) {
            assertThatThrownBy(() -> port.device("host:0").gemmImplementation(ElementType.FLOAT32))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContainingAll("ACCELPORT_HOST_GEMM", "'kernal'");
        }
        try (Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                .provider(Simulator.builder().build().provider()))) {
            assertThatThrownBy(() -> Products.expectRight(port.device("sim:0").defaultStream(), Gemm.of(2, 2, 2)))
                    .isInstanceOf(UnsupportedFeatureException.class)
                    .hasMessageContaining("sim:0 cannot multiply FLOAT32 matrices");
            assertThat(port.openHandles()).isEmpty();
        }
    }

    @Test
    void matricesThatDoNotFitOrOverlapAreRefusedAndTheStreamGoesOn() {
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device("host:0").newStream();
                DeviceBuffer in = stream.allocate(64);
                DeviceBuffer out = stream.allocate(64)) {
            Gemm square = Gemm.of(2, 2, 2);
            Map<String, Runnable> refusals = Map.of(
                    "needs 16 bytes", () -> stream.gemm(square, in, in.slice(0, 15), out),
                    "not aligned", () -> stream.gemm(square, in.slice(1, 16), in, out),
                    "overlaps B", () -> stream.gemm(square, in, out, out.slice(12, 16)),
                    "cannot be negative", () -> Gemm.of(2, -1, 2),
                    "leading dimension of A",
                            () -> Gemm.builder(2, 2, 2)
                                    .leadingDimensions(1, 2, 2)
                                    .build(),
                    "results of a batch overlap",
                            () -> Gemm.builder(2, 2, 2).batch(2, 4, 4, 3).build(),
                    "not INT32",
                            () -> Gemm.builder(2, 2, 2).type(ElementType.INT32).build(),
                    "larger than any memory",
                            () -> Gemm.builder(2, 2, 2)
                                    .batch(3, Long.MAX_VALUE, 4, 4)
                                    .build());
            refusals.forEach((reason, call) -> assertThatThrownBy(call::run)
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining(reason));

            // Each row is a row of A and then a row of C.
            float[] rows = {1, 2, 0, 0, 3, 4, 0, 0};
            stream.copy(rows, in);
            stream.gemm(Gemm.builder(2, 2, 2).leadingDimensions(4, 4, 4).build(), in, in, in.slice(8, 24));
            stream.copy(in.slice(0, 32), rows);
            assertThat(rows).containsExactly(1, 2, 7, 10, 3, 4, 15, 22);
        }
    }
}
