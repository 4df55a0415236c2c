package io.accelport.prove;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Batched matrix products of each element type and transposition, against double precision on the host. */
final class GemmStep {
    private static final int M = 67;
    private static final int N = 131;
    private static final int K = 93;
    private static final int BATCH = 3;

    /** Rounding the inputs to TF32 would miss this many times over. */
    private static final double TOLERANCE = 1e-4;

    private GemmStep() {}

    static Outcome run(Device device) {
        List<String> implementations = new ArrayList<>();
        try (DeviceStream stream = device.newStream()) {
            for (ElementType type : List.of(ElementType.FLOAT32, ElementType.FLOAT16, ElementType.BFLOAT16)) {
                multiply(stream, type, false, true);
                multiply(stream, type, true, false);
                implementations.add(
                        type + " (" + device.gemmImplementation(type).name() + ")");
            }
        }
        return Outcome.passed(
                "Batched and transposed products agree with the host: " + String.join(", ", implementations) + ".");
    }

    private static void multiply(DeviceStream stream, ElementType type, boolean transposeA, boolean transposeB) {
        Random random = new Random(1);
        float[] a = values(random, type, BATCH * M * K);
        float[] b = values(random, type, BATCH * K * N);
        float[] c = values(random, type, BATCH * M * N);
        double[] expected = new double[c.length];
        for (int at = 0; at < c.length; at++) {
            int matrix = at / (M * N);
            int row = at / N % M;
            int column = at % N;
            expected[at] = 2 * c[at];
            for (int i = 0; i < K; i++) {
                expected[at] -= (double) a[matrix * M * K + (transposeA ? i * M + row : row * K + i)]
                        * b[matrix * K * N + (transposeB ? column * K + i : i * N + column)];
            }
        }
        Gemm gemm = Gemm.builder(M, N, K)
                .type(type)
                .transpose(transposeA, transposeB)
                .alpha(-1)
                .beta(2)
                .batch(BATCH)
                .build();
        try (DeviceBuffer onA = upload(stream, type, a);
                DeviceBuffer onB = upload(stream, type, b);
                DeviceBuffer onC = upload(stream, type, c)) {
            stream.gemm(gemm, onA, onB, onC);
            Expect.near("The product " + gemm, expected, download(stream, type, onC, c.length), TOLERANCE);
        }
    }

    /** The 16-bit types get -1, 0 and 1, so that every result is a small integer that they hold exactly. */
    private static float[] values(Random random, ElementType type, int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = type == ElementType.FLOAT32 ? random.nextFloat() * 2 - 1 : random.nextInt(3) - 1;
        }
        return values;
    }

    private static DeviceBuffer upload(DeviceStream stream, ElementType type, float[] values) {
        DeviceBuffer buffer = stream.allocate((long) values.length * type.bytes());
        if (type == ElementType.FLOAT32) {
            stream.copy(values, buffer);
        } else {
            short[] bits = new short[values.length];
            for (int i = 0; i < bits.length; i++) {
                int one = type == ElementType.FLOAT16 ? 0x3c00 : 0x3f80;
                bits[i] = (short) (values[i] == 0 ? 0 : values[i] < 0 ? 0x8000 | one : one);
            }
            stream.copy(bits, buffer);
        }
        return buffer;
    }

    private static float[] download(DeviceStream stream, ElementType type, DeviceBuffer buffer, int count) {
        float[] values = new float[count];
        if (type == ElementType.FLOAT32) {
            stream.copy(buffer, values);
            return values;
        }
        short[] bits = new short[count];
        stream.copy(buffer, bits);
        for (int i = 0; i < count; i++) {
            // A half's exponent has three bits fewer than a float's, and a bias that is smaller by 112.
            values[i] = type == ElementType.BFLOAT16
                    ? Float.intBitsToFloat(bits[i] << 16)
                    : Math.scalb(Float.intBitsToFloat((bits[i] & 0x8000) << 16 | (bits[i] & 0x7fff) << 13), 112);
        }
        return values;
    }
}
