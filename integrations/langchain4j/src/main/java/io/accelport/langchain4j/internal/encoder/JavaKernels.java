package io.accelport.langchain4j.internal.encoder;

import static io.accelport.langchain4j.internal.encoder.EncoderKernels.ROWS;
import static io.accelport.langchain4j.internal.encoder.EncoderKernels.SOFTMAX_COLUMNS;

import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.JavaKernel.Invocation;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Map;

/** The host's twins of the kernels in {@code encoder.cl}. They copy a row to an array for {@link RowMath}, and back. */
final class JavaKernels {
    private JavaKernels() {}

    static Map<String, JavaKernel> all() {
        return Map.of(
                "embed", wholeRows("float *x, float *words, float *positions, int *tokens", JavaKernels::embed),
                "broadcast", wholeRows("float *x, float *bias", JavaKernels::broadcast),
                "gelu", wholeRows("float *x, float *bias", JavaKernels::gelu),
                "normalize_rows",
                        wholeRows(
                                "float *x, float *bias, float *scale, float *shift, float epsilon",
                                JavaKernels::normalize),
                "softmax", wholeRows("float *x", JavaKernels::softmax),
                "pool", wholeRows("float *sums, float *x, int *texts", JavaKernels::pool));
    }

    @FunctionalInterface
    private interface Body {
        void run(Invocation call, int rows, int width);
    }

    /** Long loops are what a CPU is good at, so the first block in each row of the grid does the work of that row. */
    private static JavaKernel wholeRows(String parameters, Body body) {
        return JavaKernel.perBlock(parameters + ", int rows, int width", call -> {
            if (call.block(0) == 0) {
                int count = call.arguments().count();
                body.run(call, call.intArgument(count - 2), call.intArgument(count - 1));
            }
        });
    }

    private static int firstRow(Invocation call) {
        return call.block(1) * ROWS;
    }

    private static int endRow(Invocation call, int rows) {
        return Math.min(rows, firstRow(call) + ROWS);
    }

    private static float[] vector(Invocation call, int argument, int width) {
        float[] values = call.scratchFloats(argument, width);
        call.floats(argument).get(0, values, 0, width);
        return values;
    }

    private static void embed(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(0);
        IntBuffer tokens = call.ints(3);
        float[] word = call.scratchFloats(1, width);
        float[] position = call.scratchFloats(2, width);
        for (int row = firstRow(call); row < endRow(call, rows); row++) {
            call.readFloats(1, (long) tokens.get(2 * row) * width, word, 0, width);
            call.readFloats(2, (long) tokens.get(2 * row + 1) * width, position, 0, width);
            RowMath.add(word, position, width);
            x.put(row * width, word, 0, width);
        }
    }

    private static void broadcast(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(0);
        float[] bias = vector(call, 1, width);
        for (int row = firstRow(call); row < endRow(call, rows); row++) {
            x.put(row * width, bias, 0, width);
        }
    }

    private static void gelu(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(0);
        float[] values = call.scratchFloats(0, width);
        float[] bias = vector(call, 1, width);
        float[] spare = call.scratchFloats(2, width);
        for (int row = firstRow(call); row < endRow(call, rows); row++) {
            x.get(row * width, values, 0, width);
            RowMath.add(values, bias, width);
            RowMath.gelu(values, spare, width);
            x.put(row * width, values, 0, width);
        }
    }

    private static void normalize(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(0);
        float[] values = call.scratchFloats(0, width);
        float[] bias = vector(call, 1, width);
        float[] scale = vector(call, 2, width);
        float[] shift = vector(call, 3, width);
        for (int row = firstRow(call); row < endRow(call, rows); row++) {
            x.get(row * width, values, 0, width);
            RowMath.add(values, bias, width);
            RowMath.normalize(values, scale, shift, call.floatArgument(4), width);
            x.put(row * width, values, 0, width);
        }
    }

    private static void softmax(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(0);
        int first = call.block(1) * SOFTMAX_COLUMNS;
        int columns = Math.min(SOFTMAX_COLUMNS, width - first);
        float[] values = call.scratchFloats(0, columns);
        float[] largest = call.scratchFloats(1, columns);
        float[] sums = call.scratchFloats(2, columns);
        x.get(first, largest, 0, columns);
        for (int row = 1; row < rows; row++) {
            x.get(row * width + first, values, 0, columns);
            RowMath.max(largest, values, columns);
        }
        Arrays.fill(sums, 0, columns, 0);
        for (int row = 0; row < rows; row++) {
            x.get(row * width + first, values, 0, columns);
            RowMath.expOfDifference(values, largest, columns);
            RowMath.add(sums, values, columns);
            x.put(row * width + first, values, 0, columns);
        }
        RowMath.invert(sums, columns);
        for (int row = 0; row < rows; row++) {
            x.get(row * width + first, values, 0, columns);
            RowMath.multiply(values, sums, columns);
            x.put(row * width + first, values, 0, columns);
        }
    }

    private static void pool(Invocation call, int rows, int width) {
        FloatBuffer x = call.floats(1);
        IntBuffer texts = call.ints(2);
        float[] sums = call.scratchFloats(0, width);
        float[] values = call.scratchFloats(1, width);
        for (int text = firstRow(call); text < endRow(call, rows); text++) {
            Arrays.fill(sums, 0, width, 0);
            for (int i = 0; i < texts.get(3 * text + 2); i++) {
                x.get((texts.get(3 * text) + i * texts.get(3 * text + 1)) * width, values, 0, width);
                RowMath.add(sums, values, width);
            }
            call.floats(0).put(text * width, sums, 0, width);
        }
    }
}
