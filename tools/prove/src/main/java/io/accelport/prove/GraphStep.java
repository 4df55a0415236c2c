package io.accelport.prove;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelScalar;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Random;

/** Captures copies, an allocation, a fill, a launch and a matrix product, and replays them with new input each time. */
final class GraphStep {
    private static final int SIDE = 32;
    private static final int VALUES = SIDE * SIDE;
    private static final int BYTES = VALUES * Float.BYTES;
    private static final int REPLAYS = 20;

    private static final String ADD = """
            kernel void add(global float *sum, global const float *in, float by) {
                sum[get_global_id(0)] += by * in[get_global_id(0)];
            }
            """;

    private GraphStep() {}

    static Outcome run(Device device) {
        KernelScalar by = KernelScalar.ofFloat(0);
        try (KernelModule module = device.loadModule(KernelImage.ofPortable(ADD));
                DeviceStream stream = device.newStream();
                HostBuffer input = device.allocateHost(BYTES);
                HostBuffer output = device.allocateHost(BYTES);
                DeviceGraph graph = stream.capture(on -> queue(on, module.kernel("add"), by, input, output))) {
            Random random = new Random(1);
            float[] x = new float[VALUES];
            float[] seen = new float[VALUES];
            for (int replay = 1; replay <= REPLAYS; replay++) {
                for (int i = 0; i < VALUES; i++) {
                    x[i] = random.nextInt(9) - 4;
                }
                floats(input).put(x);
                by.set((double) replay);
                stream.launch(graph);
                stream.synchronize();
                floats(output).get(seen);
                Expect.near("Replay " + replay, expected(x, replay), seen, 0);
            }
            return Outcome.passed(REPLAYS + " replays of copies, a fill, a launch with a changing scalar and a matrix"
                    + " product agree with the host. "
                    + (graph.isNative()
                            ? "The driver replayed the graph."
                            : "Accelport replayed the graph call by call."));
        }
    }

    /** Computes {@code x * x + by * x}. */
    private static void queue(DeviceStream stream, Kernel add, KernelScalar by, HostBuffer input, HostBuffer output) {
        try (DeviceBuffer x = stream.allocate(BYTES);
                DeviceBuffer sum = stream.allocate(BYTES)) {
            stream.copy(input, x);
            stream.fill(sum, (byte) 0);
            stream.launch(add, LaunchShape.grid(SIDE).withBlock(SIDE), sum, x, by);
            stream.gemm(Gemm.builder(SIDE, SIDE, SIDE).beta(1).build(), x, x, sum);
            stream.copy(sum, output);
        }
    }

    private static double[] expected(float[] x, int by) {
        double[] sum = new double[VALUES];
        for (int at = 0; at < VALUES; at++) {
            sum[at] = by * x[at];
            for (int i = 0; i < SIDE; i++) {
                sum[at] += x[at / SIDE * SIDE + i] * x[i * SIDE + at % SIDE];
            }
        }
        return sum;
    }

    private static FloatBuffer floats(HostBuffer buffer) {
        return buffer.asByteBuffer().order(ByteOrder.nativeOrder()).asFloatBuffer();
    }
}
