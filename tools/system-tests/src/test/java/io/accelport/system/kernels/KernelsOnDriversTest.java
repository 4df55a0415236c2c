package io.accelport.system.kernels;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.Vendor;
import io.accelport.examples.Examples;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.AssertionFailure;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceAssertionException;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KernelsOnDriversTest {
    private static final String GATHER = """
            #include "accelport_assert.h"
            kernel void gather(global float *out, global const float *in, global const int *index, int size,
                               ACCELPORT_ASSERT_PARAMETERS) {
                size_t i = get_global_id(0);
                ACCELPORT_ASSERT(index[i] < size);
                out[i] = in[index[i]];
            }
            """;

    private static Accelport on(DriverDouble driver) {
        return Accelport.open(options -> options.backendOption(
                driver.vendor().type(), "library", driver.library().toString()));
    }

    @Test
    void onPoclAKernelComputesAndItsOutOfRangeIndexIsTracedToTheLaunch() {
        Prerequisites.pocl();
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device("opencl:0").newStream();
                KernelModule module = stream.device().loadModule(KernelImage.ofSource(GATHER));
                DeviceBuffer in = stream.allocate(16);
                DeviceBuffer index = stream.allocate(24);
                DeviceBuffer out = stream.allocate(24)) {
            Kernel gather = module.assertingKernel("gather");
            float[] seen = new float[6];
            stream.copy(new float[] {10, 11, 12, 13}, in);
            stream.copy(new int[] {3, 2, 1, 0, 3, 3}, index);
            stream.launch(gather, grid(2).withBlock(3), out, in, index, 4);
            stream.copy(out, seen);
            assertThat(seen).containsExactly(13, 12, 11, 10, 13, 13);

            port.assertions().enable();
            stream.copy(new int[] {0, 0, 0, 0, 0, 4}, index);
            int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
            stream.launch(gather, grid(2).withBlock(3), out, in, index, 4);
            var failures = catchThrowableOfType(DeviceAssertionException.class, stream::synchronize)
                    .report()
                    .failures();

            assertThat(failures).hasSize(1);
            AssertionFailure failure = failures.get(0);
            assertThat(failure.message()).isEqualTo("index[i] < size");
            assertThat(failure.line()).isEqualTo(5);
            assertThat(failure.block()).containsExactly(1, 0, 0);
            assertThat(failure.thread()).containsExactly(2, 0, 0);
            assertThat(failure.launch().orElseThrow().site().getLineNumber()).isEqualTo(line);
            assertThatThrownBy(() ->
                            stream.device().loadModule(KernelImage.ofSource("kernel void k() { undeclared_name; }")))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("undeclared_name");
        }
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void onEachDoubleAnAssertionIsReportedOrTheBackendSaysThatItCannot(Vendor vendor) {
        try (DriverDouble driver = DriverDouble.of(vendor)) {
            try (Accelport port = on(driver);
                    KernelModule module =
                            port.device(vendor.type()).loadModule(KernelImage.ofBinary(ModuleImage.of()))) {
                DeviceStream stream = module.device().defaultStream();
                Kernel kernel = module.assertingKernel(ModuleImage.ASSERT);
                port.assertions().enable();
                if (vendor == Vendor.CUDA || vendor == Vendor.HIP) {
                    stream.launch(kernel, grid(1), 1);
                    assertThatThrownBy(stream::synchronize)
                            .isInstanceOf(DeviceAssertionException.class)
                            .hasMessageContaining("launch 1 of");
                } else {
                    assertThatThrownBy(() -> stream.launch(kernel, grid(1), 1))
                            .isInstanceOf(UnsupportedFeatureException.class)
                            .hasMessageContaining("cannot record device-side assertions");
                }
            }
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leakCount()).isZero();
        }
    }

    @Test
    void aLibraryHandleIsMadeOnceForAStreamAndDestroyedWithIt() {
        try (DriverDouble driver = DriverDouble.of(Vendor.BANG)) {
            try (Accelport port = on(driver)) {
                Device device = port.device("bang:1");
                long ofDefault = device.defaultStream().libraryHandle("cnnl");
                try (DeviceStream stream = device.newStream()) {
                    assertThat(stream.libraryHandle("CNNL"))
                            .isEqualTo(stream.libraryHandle("cnnl"))
                            .isNotEqualTo(ofDefault);
                    assertThatThrownBy(() -> stream.libraryHandle("blas")).hasMessageContaining("It has them for cnnl");
                }
                assertThat(driver.calls("cnnlDestroy")).isEqualTo(1);
            }
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leakCount()).isZero();
        }
    }

    @Test
    void thePipelineInvertsAFileOnPocl(@TempDir Path folder) throws IOException {
        Prerequisites.pocl();
        assertPipelineInverts("opencl:0", folder);
    }

    @Test
    void thePipelineInvertsAFileOnTheCudaDouble(@TempDir Path folder) throws IOException {
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            System.setProperty("accelport.cuda.library", driver.library().toString());
            assertPipelineInverts("cuda:1", folder);
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leakCount()).isZero();
        } finally {
            System.clearProperty("accelport.cuda.library");
        }
    }

    private static void assertPipelineInverts(String device, Path folder) throws IOException {
        byte[] bytes = new byte[(41 << 20) + 5];
        new Random(1).nextBytes(bytes);
        Path in = Files.write(folder.resolve("in"), bytes);
        Path out = folder.resolve("out");

        assertThat(Examples.commandLine().execute("pipeline", "--device", device, in.toString(), out.toString()))
                .isZero();

        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        assertThat(Arrays.mismatch(Files.readAllBytes(out), bytes)).isEqualTo(-1);
    }
}
