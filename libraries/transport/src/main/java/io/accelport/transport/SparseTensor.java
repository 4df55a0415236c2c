package io.accelport.transport;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A tensor that stores only some of its elements, laid out as PyTorch and SciPy do. It describes the memory of its parts
 * and does not own it. Immutable.
 *
 * <p>Indices are contiguous {@code INT32} or {@code INT64}. They need not be sorted, and may repeat. Making a sparse
 * tensor checks only types and shapes; a receiver also checks every index before it delivers a message.
 *
 * @since 0.2
 */
public final class SparseTensor {
    private final Format format;
    private final long[] shape;
    private final List<Tensor> parts;

    /** How the positions of the stored elements are given. Later releases may add more. */
    public enum Format {
        /** A coordinate in each sparse dimension, for each element. */
        COO,
        /** Compressed sparse rows: where each row's elements start, and the column of each element. */
        CSR
    }

    private SparseTensor(Format format, long[] shape, long sparseDimensions, long count, List<Tensor> parts) {
        this.format = format;
        this.shape = shape.clone();
        this.parts = parts;
        require(LongStream.of(this.shape).allMatch(extent -> extent >= 0), "no negative dimension");
        require(sparseDimensions <= this.shape.length, "at least " + sparseDimensions + " dimensions");
        long[] valueShape = LongStream.concat(
                        LongStream.of(count), LongStream.of(this.shape).skip(sparseDimensions))
                .toArray();
        require(Arrays.equals(values().shape(), valueShape), "values of the shape " + Arrays.toString(valueShape));
        require(parts.stream().allMatch(part -> part.device() == values().device()), "all its parts on one device");
    }

    /**
     * Describes a tensor in coordinate form.
     *
     * @param indices of the shape [sparse dimensions, stored elements]
     * @param values of the shape [stored elements], followed by the dimensions that are not sparse
     * @throws BadArgumentException if the parts do not fit each other and the shape
     */
    public static SparseTensor coo(Tensor indices, Tensor values, long... shape) {
        long[] extents = indexShape(indices, 2, "indices");
        return new SparseTensor(Format.COO, shape, extents[0], extents[1], List.of(indices, values));
    }

    /**
     * Describes a tensor whose first two dimensions are compressed sparse rows.
     *
     * @param rowOffsets one more than there are rows, rising from 0 to the number of stored elements
     * @param columns the column of each stored element
     * @param values of the shape [stored elements], followed by any dimensions after the second
     * @throws BadArgumentException if the parts do not fit each other and the shape
     */
    public static SparseTensor csr(Tensor rowOffsets, Tensor columns, Tensor values, long... shape) {
        long rows = indexShape(rowOffsets, 1, "row offsets")[0] - 1;
        long count = indexShape(columns, 1, "columns")[0];
        SparseTensor tensor = new SparseTensor(Format.CSR, shape, 2, count, List.of(rowOffsets, columns, values));
        tensor.require(rows == tensor.shape[0], "one more row offset than it has rows");
        return tensor;
    }

    private static long[] indexShape(Tensor tensor, int dimensions, String what) {
        boolean whole = tensor.elementType() == ElementType.INT32 || tensor.elementType() == ElementType.INT64;
        if (!whole || !tensor.isContiguous() || tensor.shape().length != dimensions) {
            throw new BadArgumentException("The " + what + " of a sparse tensor must be a contiguous "
                    + (dimensions == 1 ? "vector" : "matrix") + " of INT32 or INT64, but are " + tensor + ".");
        }
        return tensor.shape();
    }

    private void require(boolean condition, String what) {
        if (!condition) {
            throw new BadArgumentException("A " + format + " tensor of the shape " + Arrays.toString(shape) + " needs "
                    + what + ", but was given " + parts + ".");
        }
    }

    /** Returns the format. */
    public Format format() {
        return format;
    }

    /** Returns a copy of the dimensions of the whole tensor, outermost first. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns the coordinates of a COO tensor, or the columns of a CSR tensor. */
    public Tensor indices() {
        return parts.get(parts.size() - 2);
    }

    /** Returns the row offsets of a CSR tensor. A COO tensor has none. */
    public Optional<Tensor> rowOffsets() {
        return format == Format.CSR ? Optional.of(parts.get(0)) : Optional.empty();
    }

    /** Returns the stored elements. */
    public Tensor values() {
        return parts.get(parts.size() - 1);
    }

    /** Returns the indices and then the values, in the order in which {@link #coo} or {@link #csr} takes them. */
    public List<Tensor> parts() {
        return parts;
    }

    @Override
    public String toString() {
        return format + " " + values().elementType() + Arrays.toString(shape) + " on " + values().device();
    }
}
