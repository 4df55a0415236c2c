package io.accelport.runtime;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckedHostLaunchTest extends HostTest {
    private final DeviceBuffer buffer = stream.allocate(24);

    private static void scaleRow(JavaKernel.Invocation row) {
        int width = row.intArgument(1);
        float[] values = row.scratchFloats(0, width);
        row.readFloats(0, (long) row.block(0) * width, values, 0, width);
        for (int i = 0; i < width; i++) {
            values[i] *= row.floatArgument(2);
        }
        row.writeFloats(0, (long) row.block(0) * width, values, 0, width);
    }

    private Kernel kernelOf(JavaKernel code) {
        return moduleOf(code).kernel("work");
    }

    private Kernel besidePortable(String source) {
        return device.loadModule(KernelImage.ofPortable(source).or(KernelImage.ofJava(Map.of("work", it -> {}))))
                .kernel("work");
    }

    @Test
    void aBlockKernelRunsOnceForEachBlockOfAShapeThatSuitsAGpu() {
        float[] values = {1, 2, 3, 4, 5, 6};
        Kernel scale = kernelOf(JavaKernel.perBlock("float *x, int width, float by", CheckedHostLaunchTest::scaleRow));
        stream.copy(values, buffer);
        stream.launch(scale, grid(2).withBlock(16, 16, 1).withSharedBytes(1024), buffer, 3, 2f);
        stream.copy(buffer, values);
        assertThat(values).containsExactly(2, 4, 6, 8, 10, 12);
    }

    @Test
    void aDeclaredKernelRefusesAWrongLaunchAtOnce() {
        Kernel kernel = kernelOf(JavaKernel.perThread("global float *x, float by", it -> {}));
        assertThatThrownBy(() -> stream.launch(kernel, grid(1), buffer, 2))
                .isInstanceOf(BadArgumentException.class)
                .hasMessage(
                        "The kernel work on host:0 takes a float for parameter 1 (float by), but the launch has an int.");
        assertThatThrownBy(() -> stream.launch(kernel, grid(1), buffer)).hasMessageContaining("(float by)");
    }

    @Test
    void anUndeclaredKernelIsCheckedAgainstThePortableSourceBesideIt() {
        Kernel kernel = besidePortable("""
                // kernel void work(int old)
                kernel void workers(int other) {}
                __kernel __attribute__((reqd_work_group_size(8, 1, 1)))
                void work(__global const float *restrict x, /* a, b */ local int *tile, const real by, uint n) {}
                """);
        assertThat(kernel.parameters().orElseThrow())
                .map(KernelParameter::toString)
                .containsExactly("float* x", "real by", "uint n");
        assertThatThrownBy(() -> stream.launch(kernel, grid(1), buffer, 1f, 1L)).hasMessageContaining("(uint n)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kernel void work(global float *x, MORE) {}",
                "kernel void work(global float *x, PAIR(a, b)) {}",
                "kernel void work(int a\n#if B\n, int b\n#endif\n) {}",
                "#if B\nkernel void work(int a) {}\n#else\nkernel void work(float a) {}\n#endif",
                "#define float double\nkernel void work(float a) {}"
            })
    void aDeclarationThatNeedsThePreprocessorIsNotGuessedAt(String source) {
        assertThat(besidePortable(source).parameters()).isEmpty();
    }

    @Test
    void aWrongArgumentOfAnUndeclaredKernelFailsOneWaitOfItsOwnStream() {
        Kernel kernel = kernelOf(CheckedHostLaunchTest::scaleRow);
        List<Consumer<DeviceStream>> waits = List.of(
                DeviceStream::synchronize,
                on -> on.copy(buffer, new float[6]),
                on -> on.record().synchronize(),
                on -> on.device().synchronize(),
                on -> {
                    throw (RuntimeException)
                            on.completion().handle((done, e) -> e).join();
                },
                on -> {
                    throw (RuntimeException)
                            on.record().completion().handle((done, e) -> e).join();
                });
        for (Consumer<DeviceStream> wait : waits) {
            stream.launch(kernel, grid(2), buffer, 3, 2);
            device.defaultStream().waitFor(stream);
            device.defaultStream().synchronize();
            assertThatThrownBy(() -> wait.accept(stream))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContainingAll(
                            "kernel 'work'", "Argument 2 was read as FLOAT32, but is INT32", "scaleRow");
            stream.synchronize();
        }
        assertThat(device.isLost()).isFalse();
    }

    @Test
    void noMissingShortOrNullArgumentLosesTheDevice() {
        List<JavaKernel> readers = List.of(
                it -> it.intArgument(2),
                it -> it.arguments().bits(-1),
                it -> it.shortArgument(0),
                it -> it.structureArgument(0),
                it -> it.floats(0).get(6),
                it -> it.ints(1).get(0),
                it -> it.buffer(0).window(0, 25),
                it -> it.buffer(1).window(0, 0).getInt(),
                it -> it.readFloats(0, 1L << 32, new float[1], 0, 1),
                it -> it.check(false, "a kernel that was not found with assertingKernel"));
        for (JavaKernel reader : readers) {
            stream.launch(kernelOf(reader), grid(50), buffer, null);
            assertThatThrownBy(stream::synchronize).isInstanceOf(BadArgumentException.class);
        }
        assertThat(device.isLost()).isFalse();
    }

    @Test
    void aFailureDoesNotPassToTheStreamsNextUser() {
        try (DeviceStream first = device.newStream()) {
            first.launch(kernelOf(it -> it.intArgument(0)), grid(1));
            device.defaultStream().waitFor(first);
            device.defaultStream().synchronize();
        }
        try (DeviceStream next = device.newStream()) {
            next.synchronize();
        }
        assertThatThrownBy(device::synchronize).hasMessageContaining("Argument 0 is missing");
    }

    @Test
    void aStructureArrivesLaidOutAsInC() {
        Queue<List<Object>> seen = new ConcurrentLinkedQueue<>();
        Kernel kernel = kernelOf(JavaKernel.perBlock("struct item it", it -> {
            ByteBuffer item = it.structureArgument(0);
            seen.add(List.of(item.capacity(), item.get(0), item.getDouble(8), item.getShort(18), item.getInt(28)));
        }));
        KernelStructure inner = KernelStructure.of((byte) 0, 4);
        stream.launch(kernel, grid(1), KernelStructure.of((byte) 1, 2.0, new short[] {0, 3, 0}, inner, (byte) 0));
        stream.synchronize();
        assertThat(seen).containsExactly(List.of(40, (byte) 1, 2.0, (short) 3, 4));
    }

    @Test
    void aStructureThatCCannotHoldIsRefused() {
        assertThatThrownBy(() -> KernelStructure.of(1, buffer)).hasMessageContaining("argument of its own");
        assertThatThrownBy(KernelStructure::of).hasMessageContaining("none");
        assertThatThrownBy(() -> KernelStructure.of(new byte[1 << 20])).hasMessageContaining("in a buffer");
        assertThatThrownBy(() -> KernelStructure.ofBytes(ByteBuffer.allocate(12), 8))
                .hasMessageContaining("8 for 12 bytes");
    }
}
