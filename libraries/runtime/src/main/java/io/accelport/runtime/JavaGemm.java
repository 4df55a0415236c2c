package io.accelport.runtime;

import io.accelport.spi.ElementType;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.JavaKernel;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/**
 * The matrix product for a backend that runs Java kernels, with the parameters of {@code gemm.cl}. Each block computes
 * one tile of C. It copies rows into arrays of their own, because the JIT compiler vectorises only loops over those.
 */
final class JavaGemm implements JavaKernel {
    static final int TILE_ROWS = 64;
    static final int TILE_COLUMNS = 256;

    /** The part of B for this many terms stays in the second-level cache while the tile's rows use it. */
    private static final int DEPTH = 128;

    private final ElementType type;

    JavaGemm(ElementType type) {
        this.type = type;
    }

    /** One factor, from a tile's first element on. Its lines are the rows of op(A) or the columns of op(B). */
    private record Factor(HostRegion memory, long first, long lineStep, long termStep) {}

    @Override
    public void run(Invocation at) {
        int m = at.intArgument(0);
        int n = at.intArgument(1);
        int k = at.intArgument(2);
        long across = (n - 1L) / TILE_COLUMNS + 1;
        long down = (m - 1L) / TILE_ROWS + 1;
        long tile = at.longArgument(16) + at.block(0);
        long column = tile % across * TILE_COLUMNS;
        long row = tile / across % down * TILE_ROWS;
        long batch = tile / across / down;
        float[][] sums = new float[(int) Math.min(TILE_ROWS, m - row)][(int) Math.min(TILE_COLUMNS, n - column)];
        Factor a = factor(at, 5, batch, row);
        Factor b = factor(at, 9, batch, column);
        if (a.termStep == 1 && b.termStep == 1 && Math.min(sums.length, sums[0].length) < 8) {
            addDotProducts(a, b, k, sums);
        } else {
            addScaledRows(a, b, k, sums);
        }
        long first = batch * at.longArgument(15) + row * at.longArgument(14) + column;
        store(sums, at.floatArgument(3), at.floatArgument(4), at.buffer(13), first, at.longArgument(14));
    }

    private static Factor factor(Invocation at, int index, long batch, long line) {
        long lineStep = at.longArgument(index + 1);
        return new Factor(
                at.buffer(index),
                batch * at.longArgument(index + 3) + line * lineStep,
                lineStep,
                at.longArgument(index + 2));
    }

    private void addScaledRows(Factor a, Factor b, int k, float[][] sums) {
        int most = Math.min(DEPTH, k);
        float[][] left = new float[sums.length][most];
        float[][] right = new float[most][sums[0].length];
        for (long done = 0; done < k; done += DEPTH) {
            int depth = (int) Math.min(DEPTH, k - done);
            load(a.memory, a.first + done * a.termStep, a.lineStep, a.termStep, left, left.length, depth);
            load(b.memory, b.first + done * b.termStep, b.termStep, b.lineStep, right, depth, sums[0].length);
            for (int row = 0; row < sums.length; row++) {
                int term = 0;
                for (; term + 4 <= depth; term += 4) {
                    addFour(sums[row], left[row], right, term);
                }
                for (; term < depth; term++) {
                    addOne(sums[row], left[row][term], right[term]);
                }
            }
        }
    }

    private static void addFour(float[] sums, float[] factors, float[][] rows, int term) {
        float f0 = factors[term];
        float f1 = factors[term + 1];
        float f2 = factors[term + 2];
        float f3 = factors[term + 3];
        float[] r0 = rows[term];
        float[] r1 = rows[term + 1];
        float[] r2 = rows[term + 2];
        float[] r3 = rows[term + 3];
        for (int i = 0; i < sums.length; i++) {
            sums[i] += (f0 * r0[i] + f1 * r1[i]) + (f2 * r2[i] + f3 * r3[i]);
        }
    }

    private static void addOne(float[] sums, float factor, float[] row) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += factor * row[i];
        }
    }

    /** For a tile that is too thin to repay transposing B, such as a matrix times a vector. */
    private void addDotProducts(Factor a, Factor b, int k, float[][] sums) {
        int most = Math.min(8 * DEPTH, k);
        boolean fewRows = sums.length <= sums[0].length;
        Factor kept = fewRows ? a : b;
        Factor passing = fewRows ? b : a;
        float[][] lines = new float[Math.min(sums.length, sums[0].length)][most];
        float[] line = new float[most];
        for (long done = 0; done < k; done += most) {
            int depth = (int) Math.min(most, k - done);
            load(kept.memory, kept.first + done, kept.lineStep, 1, lines, lines.length, depth);
            for (int far = 0; far < Math.max(sums.length, sums[0].length); far++) {
                read(passing.memory, passing.first + far * passing.lineStep + done, line, depth);
                for (int near = 0; near < lines.length; near++) {
                    sums[fewRows ? near : far][fewRows ? far : near] += dot(lines[near], line, depth);
                }
            }
        }
    }

    private static float dot(float[] x, float[] y, int count) {
        float s0 = 0;
        float s1 = 0;
        float s2 = 0;
        float s3 = 0;
        int i = 0;
        for (; i < count - 3; i += 4) {
            s0 += x[i] * y[i];
            s1 += x[i + 1] * y[i + 1];
            s2 += x[i + 2] * y[i + 2];
            s3 += x[i + 3] * y[i + 3];
        }
        for (; i < count; i++) {
            s0 += x[i] * y[i];
        }
        return (s0 + s1) + (s2 + s3);
    }

    /** One of the two steps is 1, and memory is read along that one. */
    private void load(
            HostRegion memory, long first, long rowStep, long columnStep, float[][] target, int rows, int columns) {
        if (columnStep == 1) {
            for (int row = 0; row < rows; row++) {
                read(memory, first + row * rowStep, target[row], columns);
            }
            return;
        }
        float[] line = new float[rows];
        for (int column = 0; column < columns; column++) {
            read(memory, first + column * columnStep, line, rows);
            for (int row = 0; row < rows; row++) {
                target[row][column] = line[row];
            }
        }
    }

    private void store(float[][] sums, float alpha, float beta, HostRegion c, long first, long rowStep) {
        float[] old = new float[sums[0].length];
        for (int row = 0; row < sums.length; row++) {
            float[] values = sums[row];
            if (beta != 0) {
                read(c, first + row * rowStep, old, old.length);
            }
            for (int i = 0; i < values.length; i++) {
                values[i] = alpha * values[i] + beta * old[i];
            }
            write(c, first + row * rowStep, values);
        }
    }

    private void read(HostRegion memory, long first, float[] target, int count) {
        if (type == ElementType.FLOAT32) {
            floats(memory, first, count).get(0, target, 0, count);
            return;
        }
        ShortBuffer bits = shorts(memory, first, count);
        for (int i = 0; i < count; i++) {
            target[i] = ShortFloats.widen(type, bits.get(i));
        }
    }

    private void write(HostRegion memory, long first, float[] values) {
        if (type == ElementType.FLOAT32) {
            floats(memory, first, values.length).put(0, values);
            return;
        }
        ShortBuffer bits = shorts(memory, first, values.length);
        for (int i = 0; i < values.length; i++) {
            bits.put(i, ShortFloats.narrow(type, values[i]));
        }
    }

    private static FloatBuffer floats(HostRegion memory, long first, int count) {
        return memory.window(first * Float.BYTES, count * Float.BYTES).asFloatBuffer();
    }

    private static ShortBuffer shorts(HostRegion memory, long first, int count) {
        return memory.window(first * Short.BYTES, count * Short.BYTES).asShortBuffer();
    }
}
