package io.accelport.lucene;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns one field's vectors and queries into integers, with enough beside them to bound the true similarity.
 *
 * <p>Every similarity function rises with a raw value: the dot product, of unit vectors for the cosine, or minus half the
 * squared distance. Let {@code x'} be a vector less the field's mean, and {@code q'} the query less a multiple of the
 * mean. Then the raw value is {@code constant(q) + factor(q) * term(x) + q'·x'}. Without the mean, which is often most
 * of an embedding, the integers spend their precision on what tells vectors apart.
 *
 * <p>With {@code x'} rounded to {@code X} and {@code q'} to {@code Q}, the Cauchy-Schwarz inequality gives {@code q'·x'
 * <= Q·X + |q'| |x' - X| + |q' - Q| |X|}. A margin on top covers the rounding of Lucene's arithmetic and the device's.
 */
final class Quantizer {
    /** The rows that follow a tile's words: the scale of X, the term, {@code |x' - X|} and a bound of {@code |X|}. */
    static final int EXTRA_ROWS = 4;

    /** Beyond these lengths Lucene's floats overflow or underflow, and no margin holds. */
    private static final double LONGEST = 1e15;

    private static final double SHORTEST = 1e-15;

    /** Devices may flush tiny floats to zero, so anything below this counts as error. */
    private static final double NEGLIGIBLE = 1e-20;

    private static final int SAMPLES = 512;
    private static final int LARGEST_CODE = 127;
    private static final int CODE_BIAS = 128;

    private final VectorSimilarityFunction similarity;
    private final boolean bytes;
    private final int dimension;
    private final double margin;
    private final double[] mean;
    private final double meanLength;

    /** What the kernel needs of a query, in the order of its parameters, and the part of the bound that it leaves out. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Query(
            int[] factors,
            int offset,
            float scale,
            float termFactor,
            float errorFactor,
            float lengthFactor,
            double constant) {}

    Quantizer(VectorField field) throws IOException {
        similarity = field.similarity();
        bytes = field.encoding() == VectorEncoding.BYTE;
        dimension = field.dimension();
        margin = (dimension + 16) * 0x1p-22;
        mean = sampleMean(field);
        meanLength = Math.sqrt(dot(mean, mean));
    }

    /** The bound holds for any point, so a sample is enough. */
    private double[] sampleMean(VectorField field) throws IOException {
        VectorField.Vectors vectors = field.open();
        int samples = Math.min(SAMPLES, field.size());
        double[] sum = new double[dimension];
        double[] vector = new double[dimension];
        for (long sample = 0; sample < samples; sample++) {
            if (prepare(vectors.get((int) (sample * field.size() / samples)), vector)) {
                for (int i = 0; i < dimension; i++) {
                    sum[i] += vector[i] / samples;
                }
            }
        }
        return sum;
    }

    static int words(int dimension) {
        return (dimension + Integer.BYTES - 1) / Integer.BYTES;
    }

    /** Writes one vector down a column of a tile, as four biased codes to a word and then the extra rows. */
    void encode(float[] vector, double[] scratch, int[] tile, int column, int width) {
        boolean bounded = prepare(vector, scratch);
        double largest = 0;
        for (int i = 0; i < dimension; i++) {
            double value = bounded ? scratch[i] - mean[i] : 0;
            scratch[i] = value;
            if (Math.abs(value) > largest) {
                largest = Math.abs(value);
            }
        }
        float scale = scaleFor(largest, LARGEST_CODE);
        double inverse = scale == 0 ? 0 : 1.0 / scale;
        double squaredError = 0;
        int at = column;
        for (int first = 0; first < dimension; first += Integer.BYTES, at += width) {
            int word = 0;
            for (int i = first; i < Math.min(first + Integer.BYTES, dimension); i++) {
                double code = Math.rint(scratch[i] * inverse);
                double error = scratch[i] - code * scale;
                squaredError += error * error;
                word |= ((int) code + CODE_BIAS) << (Byte.SIZE * (i - first));
            }
            tile[at] = word;
        }
        double squaredLength = dot(scratch, scratch);
        double error = Math.sqrt(squaredError) + NEGLIGIBLE;
        double term = isDistance() ? -(0.5 - margin) * squaredLength : alongMean(scratch);
        tile[at] = Float.floatToIntBits(scale);
        tile[at + width] = Float.floatToIntBits(bounded ? (float) term : 0);
        tile[at + 2 * width] = Float.floatToIntBits(bounded ? (float) error : Float.POSITIVE_INFINITY);
        tile[at + 3 * width] = Float.floatToIntBits((float) (Math.sqrt(squaredLength) + error));
    }

    /** Returns null for a query whose similarities cannot be bounded. */
    @Nullable
    Query encode(float[] query) {
        double[] rest = new double[dimension];
        if (!prepare(query, rest)) {
            return null;
        }
        double length = Math.sqrt(dot(rest, rest));
        double along = alongMean(rest);
        double multiple = isDistance() ? 1 : meanLength > 0 ? along / meanLength : 0;
        Arrays.setAll(rest, i -> rest[i] - multiple * mean[i]);
        double restLength = Math.sqrt(dot(rest, rest));
        // The sum of the products must fit an int.
        int largestCode = Math.min(Short.MAX_VALUE, Integer.MAX_VALUE / (LARGEST_CODE * dimension));
        float scale = scaleFor(Arrays.stream(rest).map(Math::abs).max().orElse(0), largestCode);
        int[] codes = new int[words(dimension) * Integer.BYTES];
        double squaredError = 0;
        for (int i = 0; i < dimension; i++) {
            codes[i] = scale == 0 ? 0 : (int) Math.rint(rest[i] / scale);
            double error = rest[i] - (double) codes[i] * scale;
            squaredError += error * error;
        }
        double error = Math.sqrt(squaredError) + NEGLIGIBLE;
        return new Query(
                factorsOfShiftedWords(codes),
                -CODE_BIAS * Arrays.stream(codes).sum(),
                scale,
                isDistance() ? 1 : (float) along,
                (float) (restLength + NEGLIGIBLE),
                (float) (isDistance() ? error : error + margin * length),
                isDistance() ? -(0.5 - margin) * restLength * restLength : (along + margin * length) * meanLength);
    }

    /**
     * The kernel multiplies a word shifted right by 0 to 3 bytes, and masks nothing. So each factor also takes back what
     * the higher bytes added to the product before it. Overflows cancel out.
     */
    private static int[] factorsOfShiftedWords(int[] codes) {
        int[] factors = new int[codes.length];
        Arrays.setAll(factors, i -> i % Integer.BYTES == 0 ? codes[i] : codes[i] - (codes[i - 1] << Byte.SIZE));
        return factors;
    }

    /** Returns a raw value below which Lucene's score is lower than the given one. */
    double leastRawValue(double score) {
        double lower = score * (1 - 1e-6);
        if (!(lower > Float.MIN_NORMAL)) {
            return Double.NEGATIVE_INFINITY;
        }
        return switch (similarity) {
            case EUCLIDEAN -> (1 - 1 / lower) / 2;
            case COSINE -> 2 * lower - 1 - 1e-6;
            case DOT_PRODUCT -> bytes ? (lower - 0.5 - 1e-6) * dimension * (1 << 15) : 2 * lower - 1 - 1e-6;
            case MAXIMUM_INNER_PRODUCT -> lower >= 1 ? lower - 1 : 1 - 1 / lower;
        };
    }

    /** Widens a vector, to unit length for the cosine, and tells whether its similarities can be bounded. */
    private boolean prepare(float[] vector, double[] target) {
        for (int i = 0; i < dimension; i++) {
            target[i] = vector[i];
        }
        double length = Math.sqrt(dot(target, target));
        if (similarity != VectorSimilarityFunction.COSINE) {
            return length <= LONGEST;
        }
        double inverse = 1 / length;
        for (int i = 0; i < dimension; i++) {
            target[i] *= inverse;
        }
        return length >= SHORTEST && length <= LONGEST;
    }

    private static float scaleFor(double largest, int largestCode) {
        return largest < NEGLIGIBLE ? 0 : (float) (largest / largestCode);
    }

    private boolean isDistance() {
        return similarity == VectorSimilarityFunction.EUCLIDEAN;
    }

    private double alongMean(double[] vector) {
        return meanLength > 0 ? dot(vector, mean) / meanLength : 0;
    }

    private static double dot(double[] x, double[] y) {
        double even = 0;
        double odd = 0;
        for (int i = 0; i < x.length - 1; i += 2) {
            even += x[i] * y[i];
            odd += x[i + 1] * y[i + 1];
        }
        return even + odd + (x.length % 2 == 0 ? 0 : x[x.length - 1] * y[x.length - 1]);
    }
}
