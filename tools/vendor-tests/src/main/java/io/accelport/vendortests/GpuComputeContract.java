package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LibraryHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Limits, matrix products and library handles of CUDA and HIP, on the fake driver and its fake BLAS. */
public interface GpuComputeContract extends PluginUnderTest {
    private boolean isCuda() {
        return vendor().type().equals("cuda");
    }

    private static DeviceBuffer holding(DeviceStream stream, float... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.nativeOrder());
        bytes.asFloatBuffer().put(values);
        DeviceBuffer buffer = stream.allocate(bytes.capacity());
        stream.copy(bytes.array(), buffer);
        return buffer;
    }

    private static float[] floats(DeviceStream stream, DeviceBuffer buffer, int count) {
        byte[] bytes = new byte[count * Float.BYTES];
        stream.copy(buffer, bytes);
        float[] values = new float[count];
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asFloatBuffer().get(values);
        return values;
    }

    @Test
    default void theLimitsAreTheDriversAndOpenNoDevice() {
        onDevice((driver, device) -> {
            DeviceProperties limits = device.properties();
            assertThat(limits.kind()).hasValue(DeviceKind.GPU);
            assertThat(limits.architecture()).hasValue(isCuda() ? "sm_86" : "gfx942");
            assertThat(limits.computeUnits()).hasValue(4);
            assertThat(limits.maxBlockThreads()).hasValue(1024);
            assertThat(limits.maxSharedBytes()).hasValue(isCuda() ? 99 << 10 : 64 << 10);
            assertThat(limits.maxAllocationBytes()).hasValue(limits.totalBytes());
            assertThat(limits.fp16()).hasValue(true);
            assertThat(limits.fp64()).hasValue(true);
            assertThat(driver.isOpen(1)).isFalse();
        });
    }

    @Test
    default void rowMajorProductsRunInTheColumnMajorLibraryOnTheirStream() {
        onDevice((driver, device) -> {
            assertThat(device.gemmImplementation(ElementType.BFLOAT16).name()).containsIgnoringCase("blas");
            try (DeviceStream stream = device.newStream();
                    DeviceBuffer a = holding(stream, 1, 2, 3, 4, 5, 6);
                    DeviceBuffer b = holding(stream, 1, 10, 100);
                    DeviceBuffer c = holding(stream, 1, 2)) {
                stream.gemm(Gemm.builder(2, 1, 3).alpha(2).beta(-1).build(), a, b, c);
                assertThat(floats(stream, c, 2)).containsExactly(641, 1306);

                stream.gemm(Gemm.builder(2, 1, 3).transpose(true, false).build(), a, b, c);
                assertThat(floats(stream, c, 2)).containsExactly(531, 642);

                stream.gemm(
                        Gemm.builder(1, 1, 3)
                                .transpose(false, true)
                                .batch(2, 3, 0, 1)
                                .build(),
                        a,
                        b,
                        c);
                assertThat(floats(stream, c, 2)).containsExactly(321, 654);
            }
        });
    }

    @Test
    default void aStreamHasOneHandleOfTheBlasForItsUser() {
        String name = isCuda() ? "cublas" : "hipblas";
        onDevice((driver, device) -> {
            try (DeviceStream one = device.newStream();
                    DeviceStream other = device.newStream()) {
                assertThat(one.libraryHandle(name))
                        .isEqualTo(one.libraryHandle(name))
                        .isNotEqualTo(other.libraryHandle(name));
                assertThat(driver.calls(isCuda() ? "cublasSetStream_v2" : "hipblasSetStream"))
                        .isEqualTo(2);
            }
        });
    }

    @Test
    default void aHandleThatCannotBeTiedToItsStreamIsNotLeaked() {
        try (Rig rig = rig()) {
            LibraryHandles handles = rig.capability(LibraryHandles.class);
            String name = handles.libraries().iterator().next();
            rig.driver().failNext(isCuda() ? "cublasSetStream_v2" : "hipblasSetStream", isCuda() ? 7 : 3);
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.on(0, () -> handles.createHandle(0, 0, name)))
                    .withMessageContainingAll("SetStream", "BLAS_STATUS_INVALID_VALUE");
        }
    }

    @Test
    default void withoutTheCompilerSourceIsRefusedWithTheRemedy() {
        onDevice((driver, device) -> {
            assertThat(device.kernelForms()).containsExactly(KernelImage.Form.BINARY);
            KernelImage portable = KernelImage.ofPortable("kernel void k() {}");
            for (KernelImage image :
                    new KernelImage[] {portable, KernelImage.ofSource(""), portable.or(KernelImage.ofJava(Map.of()))}) {
                assertThatExceptionOfType(UnsupportedFeatureException.class)
                        .isThrownBy(() -> device.loadModule(image))
                        .withMessageContainingAll(isCuda() ? "NVRTC" : "hiprtc", "_COMPILER_LIBRARY");
            }
        });
    }
}
