package io.accelport.runtime;

import static io.accelport.spi.kernel.LaunchShape.grid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class KernelTest extends HostTest {
    private static void scale(JavaKernel.Invocation it) {
        ByteBuffer value = it.buffer(0).window(4L * (it.block(0) * it.shape().blockX() + it.thread(0)), 4);
        value.putFloat(0, value.getFloat(0) * it.floatArgument(1));
    }

    @Test
    void aKernelRunsOverASlice() {
        float[] values = {1, 2, 3, 4, 5, 6};
        DeviceBuffer buffer = stream.allocate(24);
        stream.copy(values, buffer);
        stream.launch(moduleOf(KernelTest::scale).kernel("work"), grid(2).withBlock(2), buffer.slice(4, 16), 10f);
        stream.copy(buffer, values);
        assertThat(values).containsExactly(1, 20, 30, 40, 50, 6);
    }

    @Test
    void argumentsArriveWithTheirTypesAndCanBeRefilledAtOnce() {
        List<String> seen = new ArrayList<>();
        Kernel kernel = moduleOf(it -> {
                    for (int i = 0; i < it.arguments().count(); i++) {
                        seen.add(it.arguments().kind(i) + " " + it.arguments().bits(i));
                    }
                })
                .kernel("work");
        LaunchArguments arguments = new LaunchArguments();

        stream.launch(kernel, grid(1), (byte) -1, (short) 2, 3, 4L, Float.MIN_VALUE, Double.MIN_VALUE, null);
        stream.launch(kernel, grid(1), arguments.addInt(8));
        stream.launch(kernel, grid(1), arguments.clear().addLong(9));
        stream.synchronize();

        assertThat(seen)
                .containsExactly(
                        "INT8 -1",
                        "INT16 2",
                        "INT32 3",
                        "INT64 4",
                        "FLOAT32 1",
                        "FLOAT64 1",
                        "ADDRESS 0",
                        "INT32 8",
                        "INT64 9");
    }

    @Test
    void aBufferAmongTheArgumentsIsNotReusedUntilTheKernelHasRun() {
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        DeviceBuffer buffer = device.defaultStream().allocate(512);
        long address = buffer.address();
        stream.launch(moduleOf(it -> mayEnd.join()).kernel("work"), grid(1), buffer.slice(8, 8));
        buffer.close();

        long meanwhile = device.defaultStream().allocate(512).address();
        mayEnd.complete(null);
        stream.synchronize();

        assertThat(meanwhile).isNotEqualTo(address);
        assertThat(device.defaultStream().allocate(512).address()).isEqualTo(address);
    }

    @Test
    void aBadLaunchIsRefusedAndLeavesNoBufferHeld() {
        KernelModule module = moduleOf(it -> {});
        Kernel kernel = module.kernel("work");
        DeviceBuffer good = stream.allocate(8);
        DeviceBuffer closed = stream.allocate(8);
        closed.close();

        assertThatThrownBy(() -> stream.launch(kernel, grid(1), good, closed)).hasMessageContaining("has been closed");
        assertThatThrownBy(() -> stream.launch(kernel, grid(1), good, new int[1]))
                .hasMessageContaining("Argument 1 is a int[]");
        assertThatThrownBy(() -> stream.launch(kernel, grid(1), new Object[257]))
                .hasMessageContaining("at most 256");
        assertThatThrownBy(() -> port.device("host:1").defaultStream().launch(kernel, grid(1)))
                .hasMessageContaining("another device");
        assertThatThrownBy(() -> module.kernel("wrok"))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("wrok");
        module.close();
        assertThatThrownBy(() -> stream.launch(kernel, grid(1)))
                .hasMessageContaining("module on host:0 has been closed");

        good.close();
        assertThat(port.openHandles()).extracting(OpenHandle::kind).containsExactly("stream");
    }

    @Test
    void whatABackendCannotRunIsRefusedByName() {
        assertThatThrownBy(() -> device.loadModule(KernelImage.ofSource("kernel void k() {}")))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("source form");
        assertThatThrownBy(() -> port.device("sim").loadModule(KernelImage.ofSource("")))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("Kernels");
        assertThatThrownBy(() -> stream.libraryHandle("blas"))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("'blas'");
    }

    @Test
    void aModuleAndItsAssertionsSurviveAHandover() {
        BackendProvider host = ServiceLoader.load(BackendProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.info().type().name().equals("host"))
                .findFirst()
                .orElseThrow();
        try (Accelport swapping =
                Accelport.open(options -> options.onlyGivenProviders().onLeak(leak -> {}))) {
            var installed = swapping.install(host);
            DeviceStream work = swapping.device("host").defaultStream();
            Kernel kernel = work.device()
                    .loadModule(KernelImage.ofJava(Map.of("work", it -> it.check(it.intArgument(0) == 0, "zero"))))
                    .assertingKernel("work");
            swapping.assertions().enable();
            work.launch(kernel, grid(1), 0);

            installed.replaceWith(host);
            work.launch(kernel, grid(1), 1);

            assertThatThrownBy(work::synchronize).hasMessageContaining("launch 2 of work");
        }
    }
}
