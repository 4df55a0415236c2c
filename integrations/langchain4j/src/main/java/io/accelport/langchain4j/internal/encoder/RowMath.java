package io.accelport.langchain4j.internal.encoder;

/**
 * Arithmetic on the first {@code n} floats of arrays, in place in the first. HotSpot vectorises a loop only if its body is
 * short, calls nothing like {@code Math.exp}, and uses one index for all arrays, so long formulas take several loops.
 */
final class RowMath {
    /** The exponential of anything lower is 0 beside that of the largest score, which is 1. */
    private static final float LOWEST_EXPONENT = -24;

    private RowMath() {}

    static void add(float[] x, float[] y, int n) {
        for (int i = 0; i < n; i++) {
            x[i] += y[i];
        }
    }

    static void multiply(float[] x, float[] y, int n) {
        for (int i = 0; i < n; i++) {
            x[i] *= y[i];
        }
    }

    static void max(float[] x, float[] y, int n) {
        for (int i = 0; i < n; i++) {
            x[i] = Math.max(x[i], y[i]);
        }
    }

    static void invert(float[] x, int n) {
        for (int i = 0; i < n; i++) {
            x[i] = 1 / x[i];
        }
    }

    /** The formula is the one in {@code encoder.cl}. */
    static void gelu(float[] x, float[] spare, int n) {
        geluPolynomial(x, spare, n);
        for (int i = 0; i < n; i++) {
            float p = spare[i];
            p *= p;
            p *= p;
            p *= p;
            p *= p;
            float a = Math.abs(x[i]);
            x[i] = 0.5f * (x[i] + a - a / p);
        }
    }

    private static void geluPolynomial(float[] x, float[] p, int n) {
        for (int i = 0; i < n; i++) {
            float a = Math.abs(x[i]);
            float high = 3.80036e-5f + a * (4.88906e-5f + a * 5.38298e-6f);
            p[i] = 1 + a * (4.9867347e-2f + a * (2.1141006e-2f + a * (3.2776264e-3f + a * high)));
        }
    }

    /**
     * Sets {@code x} to {@code exp(x - largest)}, to within 2e-7. A short series gives {@code u = expm1(t)} for a 32nd of
     * the exponent, and each step {@code u * (u + 2)} doubles {@code t} without the rounding that squaring would pile up.
     */
    static void expOfDifference(float[] x, float[] largest, int n) {
        expm1OfFraction(x, largest, n);
        for (int i = 0; i < n; i++) {
            float u = x[i];
            u *= u + 2;
            u *= u + 2;
            u *= u + 2;
            u *= u + 2;
            u += 1;
            x[i] = u * u;
        }
    }

    private static void expm1OfFraction(float[] x, float[] largest, int n) {
        for (int i = 0; i < n; i++) {
            float t = Math.max(x[i] - largest[i], LOWEST_EXPONENT) * (1f / 32);
            x[i] = t * (1 + t * (1f / 2 + t * (1f / 6 + t * (1f / 24 + t * (1f / 120)))));
        }
    }

    static void normalize(float[] x, float[] scale, float[] shift, float epsilon, int n) {
        float mean = sum(x, n) / n;
        float factor = (float) (1 / Math.sqrt(sumOfSquares(x, mean, n) / n + epsilon));
        for (int i = 0; i < n; i++) {
            x[i] = (x[i] - mean) * factor * scale[i] + shift[i];
        }
    }

    /** Java may not reorder a sum, so it is regrouped by hand into parts that overlap in the processor. */
    private static float sum(float[] x, int n) {
        float a = 0;
        float b = 0;
        int i = 0;
        for (; i < n - 7; i += 8) {
            a += (x[i] + x[i + 1]) + (x[i + 2] + x[i + 3]);
            b += (x[i + 4] + x[i + 5]) + (x[i + 6] + x[i + 7]);
        }
        for (; i < n; i++) {
            a += x[i];
        }
        return a + b;
    }

    private static float sumOfSquares(float[] x, float mean, int n) {
        float sum = 0;
        int i = 0;
        for (; i < n - 3; i += 4) {
            float a = x[i] - mean;
            float b = x[i + 1] - mean;
            float c = x[i + 2] - mean;
            float d = x[i + 3] - mean;
            sum += (a * a + b * b) + (c * c + d * d);
        }
        for (; i < n; i++) {
            sum += (x[i] - mean) * (x[i] - mean);
        }
        return sum;
    }
}
