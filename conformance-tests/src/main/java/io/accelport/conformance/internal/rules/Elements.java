package io.accelport.conformance.internal.rules;

import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/** Small even numbers, whose every reduction over two ranks is exact in every element type. */
final class Elements {
    private Elements() {}

    static int[] ofRank(int rank, int count, ElementType type) {
        boolean signed = !type.name().startsWith("UINT");
        return IntStream.range(0, count)
                .map(i -> (signed && i % 3 == 0 ? -2 : 2) * (1 + (rank == 0 ? i : i / 5) % 5))
                .map(value -> rank == 1 && value == -10 ? 8 : value)
                .toArray();
    }

    static int[] reduced(int count, ElementType type, Reduction reduction) {
        int[] a = ofRank(0, count, type);
        int[] b = ofRank(1, count, type);
        return IntStream.range(0, count)
                .map(i -> switch (reduction) {
                    case SUM -> a[i] + b[i];
                    case PRODUCT -> a[i] * b[i];
                    case MAX -> Math.max(a[i], b[i]);
                    case MIN -> Math.min(a[i], b[i]);
                    case AVERAGE -> (a[i] + b[i]) / 2;
                })
                .toArray();
    }

    static byte[] encode(int[] values, ElementType type) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * type.bytes()).order(ByteOrder.nativeOrder());
        for (int value : values) {
            switch (type) {
                case INT8, UINT8 -> bytes.put((byte) value);
                case INT16, UINT16 -> bytes.putShort((short) value);
                case INT32, UINT32 -> bytes.putInt(value);
                case INT64, UINT64 -> bytes.putLong(value);
                case FLOAT16 -> bytes.putShort(half(value));
                case BFLOAT16 -> bytes.putShort((short) (Float.floatToIntBits((float) value) >>> 16));
                case FLOAT32 -> bytes.putFloat((float) value);
                case FLOAT64 -> bytes.putDouble(value);
            }
        }
        return bytes.array();
    }

    private static short half(int value) {
        int bits = Float.floatToIntBits((float) Math.abs(value));
        int magnitude = value == 0 ? 0 : (bits >>> 13) - ((127 - 15) << 10);
        return (short) ((value < 0 ? 0x8000 : 0) | magnitude);
    }
}
