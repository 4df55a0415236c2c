package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.LaunchShape;
import org.junit.jupiter.api.Test;

/** Launches and matrix products in a graph, on the host. */
class GraphKernelTest extends HostTest {
    private static final LaunchShape ONE = LaunchShape.grid(1);

    private final KernelModule module = moduleOf(JavaKernel.perBlock(
            "float *x, int at, float value", call -> call.floats(0).put(call.intArgument(1), call.floatArgument(2))));
    private final Kernel store = module.kernel("work");
    private final DeviceBuffer values = stream.upload(new float[4]);

    @Test
    void eachReplayTakesItsScalarsAsTheyAreAtItsCall() {
        KernelScalar at = KernelScalar.ofInt(0);
        KernelScalar value = KernelScalar.ofFloat(0);
        DeviceGraph graph = stream.capture(on -> on.launch(store, ONE, values, at, value));
        module.close();

        for (int i = 1; i < 4; i++) {
            at.set(i);
            value.set(i + 0.5);
            stream.launch(graph);
        }

        assertThat(stream.downloadFloats(values)).containsExactly(0, 1.5f, 2.5f, 3.5f);
    }

    @Test
    void argumentsThatAreReusedAfterTheCaptureDoNotChangeTheGraph() {
        LaunchArguments arguments = new LaunchArguments();
        DeviceGraph graph = stream.capture(on -> {
            on.launch(
                    store,
                    ONE,
                    arguments.add(values).addScalar(KernelScalar.ofInt(1)).addFloat(1));
            on.launch(store, ONE, arguments.clear().add(values).addInt(2).addFloat(2));
        });
        arguments.clear();

        stream.launch(graph);

        assertThat(stream.downloadFloats(values)).containsExactly(0, 1, 2, 0);
    }

    @Test
    void aWrongArgumentIsRefusedAtTheCapture() {
        stream.capture(on -> assertThatThrownBy(() -> on.launch(store, ONE, values, 0, KernelScalar.ofInt(2)))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("value"));

        assertThatThrownBy(() -> KernelScalar.ofInt(0).set(1L << 31)).hasMessageContaining("does not fit");
        assertThatThrownBy(() -> KernelScalar.ofLong(0).set(0.5)).hasMessageContaining("cannot be set");
    }

    @Test
    void aProductUsesScratchMemoryOfTheGraph() {
        stream.copy(new float[] {1, 1, 0, 1}, values);
        DeviceGraph square = stream.capture(on -> {
            try (DeviceBuffer product = on.allocate(values.size())) {
                on.gemm(Gemm.builder(2, 2, 2).build(), values, values, product);
                on.copy(product, values);
            }
        });

        stream.launch(square);
        stream.launch(square);

        assertThat(stream.downloadFloats(values)).containsExactly(1, 4, 0, 1);
    }

    @Test
    void anAssertionThatIsEnabledAfterTheCaptureFailsAReplay() {
        Kernel failing = moduleOf(call -> call.check(false, "never")).assertingKernel("work");
        DeviceGraph graph = stream.capture(on -> on.launch(failing, ONE, values));
        port.assertions().enable();

        stream.launch(graph);

        assertThatThrownBy(stream::synchronize)
                .isInstanceOf(DeviceAssertionException.class)
                .hasMessageContaining("never");
    }
}
