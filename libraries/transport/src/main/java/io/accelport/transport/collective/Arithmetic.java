package io.accelport.transport.collective;

import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.internal.wire.Frames;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Reduces the ranks' elements in order, and in their own type: integers wrap, and each floating-point step rounds to
 * nearest, ties to even. An average is that sum, divided.
 */
final class Arithmetic {
    private static final int HALF_INFINITY = 0x7C00;
    private static final float HALF_OVERFLOW = 65520;
    private static final int HALF_MIN_EXPONENT = -14;
    private static final int HALF_FRACTION_BITS = 10;

    private Arithmetic() {}

    static ByteBuffer reduce(List<ByteBuffer> parts, ElementType type, Reduction reduction) {
        int bytes = parts.get(0).remaining();
        ByteBuffer result =
                ByteBuffer.allocate(bytes).put(0, parts.get(0), parts.get(0).position(), bytes);
        parts.subList(1, parts.size()).forEach(part -> accumulate(result, part, type, reduction));
        finish(result, parts.size(), type, reduction);
        return result.order(Frames.ORDER);
    }

    /** Tells whether a result may depend on the order of the operands. */
    static boolean isReal(ElementType type) {
        return switch (type) {
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> true;
            default -> false;
        };
    }

    /** Combines each element of the target with that of a part. */
    static void accumulate(ByteBuffer target, ByteBuffer part, ElementType type, Reduction reduction) {
        int bytes = target.remaining();
        ByteBuffer result = target.slice().order(Frames.ORDER);
        ByteBuffer next = PipeRoute.exactly(bytes, part).slice().order(Frames.ORDER);
        if (type == ElementType.FLOAT32 && (reduction == Reduction.SUM || reduction == Reduction.AVERAGE)) {
            for (int at = 0; at < bytes; at += Float.BYTES) {
                result.putFloat(at, result.getFloat(at) + next.getFloat(at));
            }
            return;
        }
        boolean real = isReal(type);
        for (int at = 0; at < bytes; at += type.bytes()) {
            if (real) {
                putReal(result, at, type, combine(real(result, at, type), real(next, at, type), reduction));
            } else {
                putWhole(result, at, type, combine(whole(result, at, type), whole(next, at, type), type, reduction));
            }
        }
    }

    /** Turns sums into averages, if those are wanted. */
    static void finish(ByteBuffer target, int parts, ElementType type, Reduction reduction) {
        ByteBuffer result = target.slice().order(Frames.ORDER);
        boolean real = isReal(type);
        for (int at = 0; reduction == Reduction.AVERAGE && at < result.limit(); at += type.bytes()) {
            if (real) {
                putReal(result, at, type, real(result, at, type) / parts);
            } else {
                long sum = whole(result, at, type);
                putWhole(result, at, type, type == ElementType.UINT64 ? Long.divideUnsigned(sum, parts) : sum / parts);
            }
        }
    }

    private static double combine(double one, double other, Reduction reduction) {
        return switch (reduction) {
            case SUM, AVERAGE -> one + other;
            case PRODUCT -> one * other;
            case MAX -> Math.max(one, other);
            case MIN -> Math.min(one, other);
        };
    }

    private static long combine(long one, long other, ElementType type, Reduction reduction) {
        boolean less = type == ElementType.UINT64 ? Long.compareUnsigned(one, other) < 0 : one < other;
        return switch (reduction) {
            case SUM, AVERAGE -> one + other;
            case PRODUCT -> one * other;
            case MAX -> less ? other : one;
            case MIN -> less ? one : other;
        };
    }

    private static long whole(ByteBuffer bytes, int at, ElementType type) {
        return switch (type) {
            case INT8 -> bytes.get(at);
            case UINT8 -> Byte.toUnsignedLong(bytes.get(at));
            case INT16 -> bytes.getShort(at);
            case UINT16 -> Short.toUnsignedLong(bytes.getShort(at));
            case INT32 -> bytes.getInt(at);
            case UINT32 -> Integer.toUnsignedLong(bytes.getInt(at));
            default -> bytes.getLong(at);
        };
    }

    private static void putWhole(ByteBuffer bytes, int at, ElementType type, long value) {
        switch (type.bytes()) {
            case 1 -> bytes.put(at, (byte) value);
            case 2 -> bytes.putShort(at, (short) value);
            case 4 -> bytes.putInt(at, (int) value);
            default -> bytes.putLong(at, value);
        }
    }

    private static double real(ByteBuffer bytes, int at, ElementType type) {
        return switch (type) {
            case FLOAT16 -> fromHalf(bytes.getShort(at));
            case BFLOAT16 -> Float.intBitsToFloat(bytes.getShort(at) << Short.SIZE);
            case FLOAT32 -> bytes.getFloat(at);
            default -> bytes.getDouble(at);
        };
    }

    /** Rounding in steps changes nothing here, since each wider type has over twice the narrower one's precision. */
    private static void putReal(ByteBuffer bytes, int at, ElementType type, double value) {
        switch (type) {
            case FLOAT16 -> bytes.putShort(at, toHalf((float) value));
            case BFLOAT16 -> bytes.putShort(at, toBfloat((float) value));
            case FLOAT32 -> bytes.putFloat(at, (float) value);
            default -> bytes.putDouble(at, value);
        }
    }

    static float fromHalf(short half) {
        int exponent = (half & HALF_INFINITY) >> HALF_FRACTION_BITS;
        int fraction = half & 0x3FF;
        float size;
        if ((half & HALF_INFINITY) == HALF_INFINITY) {
            size = fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
        } else {
            int steps = exponent == 0 ? fraction : fraction + (1 << HALF_FRACTION_BITS);
            size = Math.scalb((float) steps, Math.max(exponent - 1, 0) + HALF_MIN_EXPONENT - HALF_FRACTION_BITS);
        }
        return half < 0 ? -size : size;
    }

    static short toHalf(float value) {
        int sign = (Float.floatToRawIntBits(value) >>> Short.SIZE) & 0x8000;
        float size = Math.abs(value);
        if (Float.isNaN(size) || size >= HALF_OVERFLOW) {
            return (short) (Float.isNaN(size) ? HALF_INFINITY | 0x200 : sign | HALF_INFINITY);
        }
        int exponent = Math.max(Math.getExponent(size), HALF_MIN_EXPONENT);
        // The steps include the implicit bit, which adds one to the exponent, and two if they round up to the next.
        int steps = (int) Math.rint(Math.scalb(size, HALF_FRACTION_BITS - exponent));
        return (short) (sign | (((exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + steps));
    }

    private static short toBfloat(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((bits + 0x7FFF + ((bits >>> Short.SIZE) & 1)) >>> Short.SIZE);
    }
}
