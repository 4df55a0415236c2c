package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Gemm.Operand;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/**
 * Seeded matrices for one product, and its result in double precision. Each matrix lies amid NaNs, so that a stray read
 * spoils the result and a stray write shows.
 */
public final class ProductCase {
    /** The elements before and after each matrix. The count is odd, so a matrix is aligned to no more than its type. */
    public static final int MARGIN = 3;

    private final Gemm gemm;
    private final float[] a;
    private final float[] b;
    private final float[] c;

    /** The factors are between the bounds, and so is C unless beta is 0. */
    public ProductCase(Gemm gemm, float least, float most) {
        this.gemm = gemm;
        Random random = new Random(gemm.toString().hashCode());
        a = matrix(gemm.a(), random, least, most);
        b = matrix(gemm.b(), random, least, most);
        c = matrix(gemm.c(), random, least, most);
        if (gemm.beta() == 0) {
            Arrays.fill(c, Float.NaN);
        }
    }

    private float[] matrix(Operand shape, Random random, float least, float most) {
        float[] values = new float[(int) (shape.bytes() / gemm.type().bytes()) + 2 * MARGIN];
        Arrays.fill(values, Float.NaN);
        for (int batch = 0; batch < gemm.batchCount(); batch++) {
            for (int row = 0; row < shape.rows(); row++) {
                for (int column = 0; column < shape.columns(); column++) {
                    values[MARGIN + (int) (batch * shape.stride()) + row * shape.leadingDimension() + column] =
                            least + (most - least) * random.nextFloat();
                }
            }
        }
        return decode(encode(values, gemm.type()), gemm.type());
    }

    public Gemm gemm() {
        return gemm;
    }

    /** Returns the bytes of A, B or C with their margins, for 0, 1 or 2. */
    public byte[] bytes(int matrix) {
        return encode(matrix == 0 ? a : matrix == 1 ? b : c, gemm.type());
    }

    /** Puts the three matrices on a device, and returns the addresses of their first elements. */
    long[] placeOn(Bench device) {
        long[] addresses = new long[3];
        Arrays.setAll(addresses, matrix -> device.holding(bytes(matrix)) + marginBytes());
        return addresses;
    }

    public long marginBytes() {
        return (long) MARGIN * gemm.type().bytes();
    }

    void expectResult(Bench device, long address) {
        expectResult(device.read(address - marginBytes(), c.length * gemm.type().bytes()));
    }

    /** Checks C and its margins. The tolerance is the worst case of single-precision sums, and one rounding to the type. */
    public void expectResult(byte[] bytes) {
        float[] seen = decode(bytes, gemm.type());
        double rounding =
                gemm.type() == ElementType.FLOAT32 ? 0 : gemm.type() == ElementType.FLOAT16 ? 0x1p-10 : 0x1p-7;
        for (int batch = 0; batch < gemm.batchCount(); batch++) {
            for (int row = 0; row < gemm.m(); row++) {
                for (int column = 0; column < gemm.n(); column++) {
                    int at = index(gemm.c(), batch, row, column);
                    double wanted = gemm.beta() == 0 ? 0 : (double) gemm.beta() * c[at];
                    double magnitude = Math.abs(wanted);
                    for (int i = 0; i < gemm.k(); i++) {
                        double term = (double) gemm.alpha()
                                * a[index(gemm.a(), batch, row, i)]
                                * b[index(gemm.b(), batch, i, column)];
                        wanted += term;
                        magnitude += Math.abs(term);
                    }
                    double allowed = (gemm.k() + 4) * 0x1p-23 * magnitude + rounding * (Math.abs(wanted) + 0x1p-14);
                    if (!(Math.abs(seen[at] - wanted) <= allowed)) {
                        throw new Violation(
                                "the " + gemm + " to match one in double precision",
                                "row " + row + ", column " + column + " of result " + batch + " is " + seen[at]
                                        + " instead of " + (float) wanted);
                    }
                    seen[at] = Float.NaN;
                }
            }
        }
        for (int at = 0; at < seen.length; at++) {
            if (!Float.isNaN(seen[at])) {
                throw new Violation(
                        "the " + gemm + " to write only the elements of C",
                        "it wrote " + seen[at] + " at offset " + (at - MARGIN));
            }
        }
    }

    private static int index(Operand shape, int batch, int row, int column) {
        int within = shape.isTransposed()
                ? column * shape.leadingDimension() + row
                : row * shape.leadingDimension() + column;
        return MARGIN + (int) (batch * shape.stride()) + within;
    }

    /** Cuts the values to the type. For {@code FLOAT16} they must be below 65536, and tiny ones become 0. */
    public static byte[] encode(float[] values, ElementType type) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * type.bytes()).order(ByteOrder.nativeOrder());
        for (float value : values) {
            int bits = Float.floatToIntBits(value);
            if (type == ElementType.FLOAT32) {
                bytes.putInt(bits);
            } else if (type == ElementType.BFLOAT16) {
                bytes.putShort((short) (bits >>> 16));
            } else {
                int magnitude = Math.abs(value) < 0x1p-14f ? 0 : ((bits & 0x7fffffff) >>> 13) - ((127 - 15) << 10);
                bytes.putShort((short) (Float.isNaN(value) ? 0x7e00 : ((bits >>> 16) & 0x8000) | magnitude));
            }
        }
        return bytes.array();
    }

    public static float[] decode(byte[] encoded, ElementType type) {
        ByteBuffer bytes = ByteBuffer.wrap(encoded).order(ByteOrder.nativeOrder());
        float[] values = new float[encoded.length / type.bytes()];
        for (int i = 0; i < values.length; i++) {
            values[i] = type == ElementType.FLOAT32
                    ? bytes.getFloat()
                    : type == ElementType.BFLOAT16
                            ? Float.intBitsToFloat(bytes.getShort() << 16)
                            : half(bytes.getShort());
        }
        return values;
    }

    private static float half(short bits) {
        int exponent = (bits >> 10) & 31;
        int fraction = bits & 1023;
        float magnitude = exponent == 31
                ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
                : Math.scalb((float) (exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
        return bits < 0 ? -magnitude : magnitude;
    }
}
