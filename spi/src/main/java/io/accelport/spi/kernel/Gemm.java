package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes the matrix product {@code C = alpha * op(A) * op(B) + beta * C}, or a strided batch of them. {@code op(A)}
 * has {@code m} rows and {@code k} columns, {@code op(B)} has {@code k} rows and {@code n} columns, and C has {@code m}
 * rows and {@code n} columns. Matrices are row-major, and leading dimensions and strides count elements. Immutable.
 *
 * @since 0.2
 */
public final class Gemm {
    private final int m;
    private final int n;
    private final int k;
    private final ElementType type;
    private final float alpha;
    private final float beta;
    private final int batchCount;
    private final Operand a;
    private final Operand b;
    private final Operand c;

    private Gemm(Builder from) {
        m = from.m;
        n = from.n;
        k = from.k;
        type = from.type;
        alpha = from.alpha;
        beta = from.beta;
        batchCount = from.batchCount;
        if (m < 0 || n < 0 || k < 0 || batchCount < 0) {
            throw new BadArgumentException("A matrix product's sizes cannot be negative, but m is " + m + ", n is " + n
                    + ", k is " + k + " and the batch count is " + batchCount + ".");
        }
        if (type != ElementType.FLOAT32 && type != ElementType.FLOAT16 && type != ElementType.BFLOAT16) {
            throw new BadArgumentException("A matrix product takes FLOAT32, FLOAT16 or BFLOAT16, not " + type + ".");
        }
        a = new Operand(from, 0, m, k, from.transposeA);
        b = new Operand(from, 1, k, n, from.transposeB);
        c = new Operand(from, 2, m, n, false);
        checkResultsApart();
    }

    /** Returns the plain product {@code C = A * B} of densely packed single-precision matrices. */
    public static Gemm of(int m, int n, int k) {
        return builder(m, n, k).build();
    }

    /** Starts from the product that {@link #of} describes. */
    public static Builder builder(int m, int n, int k) {
        return new Builder(m, n, k);
    }

    /** Results may lie side by side in the same rows, as attention heads do, so a short stride is not wrong in itself. */
    private void checkResultsApart() {
        long span = (m - 1L) * c.leadingDimension + n;
        for (long other = 1; c.bytes > 0 && other < batchCount && other * c.stride < span; other++) {
            long row = other * c.stride / c.leadingDimension;
            long column = other * c.stride % c.leadingDimension;
            if (column < n || (row + 1 < m && c.leadingDimension - column < n)) {
                throw new BadArgumentException("The results of a batch overlap: C is " + c + ".");
            }
        }
    }

    /** Returns the number of rows of C. */
    public int m() {
        return m;
    }

    /** Returns the number of columns of C. */
    public int n() {
        return n;
    }

    /** Returns the number of terms in each sum. */
    public int k() {
        return k;
    }

    /** Returns the type of the elements of all three matrices. */
    public ElementType type() {
        return type;
    }

    /** Returns the factor of the product. */
    public float alpha() {
        return alpha;
    }

    /** Returns the factor of C's old contents. If it is 0, they are not read. */
    public float beta() {
        return beta;
    }

    /** Returns the number of products. */
    public int batchCount() {
        return batchCount;
    }

    /** Returns how A is stored. */
    public Operand a() {
        return a;
    }

    /** Returns how B is stored. */
    public Operand b() {
        return b;
    }

    /** Returns how C is stored. It is never transposed. */
    public Operand c() {
        return c;
    }

    @Override
    public String toString() {
        return type + " product with m=" + m + ", n=" + n + ", k=" + k + (a.transposed ? ", A transposed" : "")
                + (b.transposed ? ", B transposed" : "") + (batchCount == 1 ? "" : ", batch of " + batchCount);
    }

    /**
     * How one of the three matrices lies in memory.
     *
     * @since 0.2
     */
    public static final class Operand {
        private final int rows;
        private final int columns;
        private final boolean transposed;
        private final int leadingDimension;
        private final long stride;
        private final int batchCount;
        private final long bytes;

        private Operand(Builder from, int index, int rowsAsUsed, int columnsAsUsed, boolean transposed) {
            char name = "ABC".charAt(index);
            this.transposed = transposed;
            rows = transposed ? columnsAsUsed : rowsAsUsed;
            columns = transposed ? rowsAsUsed : columnsAsUsed;
            batchCount = from.batchCount;
            leadingDimension = from.leadingDimensions == null ? columns : from.leadingDimensions[index];
            stride = from.strides == null ? (long) rows * leadingDimension : from.strides[index];
            if (leadingDimension < columns) {
                throw new BadArgumentException("The leading dimension of " + name + " is " + leadingDimension
                        + ", but each of its stored rows has " + columns + " elements. Matrices are row-major.");
            }
            if (stride < 0) {
                throw new BadArgumentException("The stride of " + name + " cannot be negative, but is " + stride + ".");
            }
            try {
                long elements = Math.addExact(
                        Math.multiplyExact(batchCount - 1L, stride), (rows - 1L) * leadingDimension + columns);
                bytes = rows == 0 || columns == 0 || batchCount == 0
                        ? 0
                        : Math.multiplyExact(elements, from.type.bytes());
            } catch (ArithmeticException overflow) {
                throw new BadArgumentException(name + " is larger than any memory: it is " + this + ".");
            }
        }

        /** Returns the number of stored rows, which for a transposed matrix are the columns of the product's factor. */
        public int rows() {
            return rows;
        }

        /** Returns the number of elements in a stored row. */
        public int columns() {
            return columns;
        }

        /** Tells whether the product uses the transpose of the stored matrix. */
        public boolean isTransposed() {
            return transposed;
        }

        /** Returns the distance, in elements, from one stored row to the next. */
        public int leadingDimension() {
            return leadingDimension;
        }

        /** Returns the distance, in elements, from one matrix of the batch to the next. */
        public long stride() {
            return stride;
        }

        /** Returns the bytes from the first element to the end of the last one of the batch. */
        public long bytes() {
            return bytes;
        }

        @Override
        public String toString() {
            return rows + " rows of " + columns + " elements with a leading dimension of " + leadingDimension
                    + (batchCount == 1 ? "" : ", " + batchCount + " times with a stride of " + stride);
        }
    }

    /**
     * Collects the parts of a {@link Gemm}, in any order.
     *
     * @since 0.2
     */
    public static final class Builder {
        private final int m;
        private final int n;
        private final int k;
        private ElementType type = ElementType.FLOAT32;
        private boolean transposeA;
        private boolean transposeB;
        private float alpha = 1;
        private float beta;
        private int batchCount = 1;
        private int @Nullable [] leadingDimensions;
        private long @Nullable [] strides;

        private Builder(int m, int n, int k) {
            this.m = m;
            this.n = n;
            this.k = k;
        }

        /** Sets the type of all three matrices: {@code FLOAT32}, {@code FLOAT16} or {@code BFLOAT16}. */
        public Builder type(ElementType type) {
            this.type = Objects.requireNonNull(type, "type");
            return this;
        }

        /** Says whether A is stored as {@code k} rows of {@code m}, and whether B is stored as {@code n} rows of {@code k}. */
        public Builder transpose(boolean a, boolean b) {
            transposeA = a;
            transposeB = b;
            return this;
        }

        /** Sets the factor of the product, which is 1 by default. */
        public Builder alpha(float alpha) {
            this.alpha = alpha;
            return this;
        }

        /** Sets the factor of C's old contents, which is 0 by default. */
        public Builder beta(float beta) {
            this.beta = beta;
            return this;
        }

        /** Sets the distance from one stored row to the next in each matrix. By default rows follow without a gap. */
        public Builder leadingDimensions(int a, int b, int c) {
            leadingDimensions = new int[] {a, b, c};
            return this;
        }

        /** Makes it a batch in which each matrix starts one row after the last row of the matrix before. */
        public Builder batch(int count) {
            batchCount = count;
            strides = null;
            return this;
        }

        /** Makes it a batch with these distances between its matrices. With a stride of 0, all products share A or B. */
        public Builder batch(int count, long strideA, long strideB, long strideC) {
            batchCount = count;
            strides = new long[] {strideA, strideB, strideC};
            return this;
        }

        /**
         * Finishes the description.
         *
         * @throws BadArgumentException if a size or a stride is negative, a leading dimension is shorter than a row, the
         *     results of a batch overlap, or the type is not one of the three
         */
        public Gemm build() {
            return new Gemm(this);
        }
    }
}
