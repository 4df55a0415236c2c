package io.accelport.dlpack;

import io.accelport.spi.BadArgumentException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a tensor's elements lie in a range of memory. The range starts at the element with the lowest address, which is the
 * first one unless a stride is negative. Immutable.
 */
public final class TensorLayout {
    static final int MOST_DIMENSIONS = 64;

    private final DataType type;
    private final long[] shape;
    private final long[] strides;
    private final long firstElementOffset;
    private final long bytes;

    private TensorLayout(DataType type, long[] shape, long[] strides) {
        this.type = Objects.requireNonNull(type, "type");
        this.shape = shape;
        this.strides = strides;
        boolean empty = Arrays.stream(shape).anyMatch(extent -> extent == 0);
        long before = 0;
        long span = empty ? 0 : 1;
        try {
            for (int i = 0; i < shape.length && !empty; i++) {
                long reach = Math.multiplyExact(shape[i] - 1, strides[i]);
                span = Math.addExact(span, Math.absExact(reach));
                before -= Math.min(reach, 0);
            }
            bytes = Math.multiplyExact(span, type.bytes());
        } catch (ArithmeticException e) {
            throw tooLarge(shape);
        }
        firstElementOffset = before * type.bytes();
    }

    /** Returns the compact layout in which the last index varies fastest. It takes up to 64 dimensions; none is a scalar. */
    public static TensorLayout of(DataType type, long... shape) {
        long[] extents = checked(shape);
        long[] strides = new long[extents.length];
        try {
            for (int i = extents.length - 1; i >= 0; i--) {
                strides[i] =
                        i == extents.length - 1 ? 1 : Math.multiplyExact(strides[i + 1], Math.max(extents[i + 1], 1));
            }
        } catch (ArithmeticException e) {
            throw tooLarge(extents);
        }
        return new TensorLayout(type, extents, strides);
    }

    /** Returns a layout with a step for each dimension, counted in elements. A step may be zero or negative. */
    public static TensorLayout strided(DataType type, long[] shape, long[] strides) {
        if (strides.length != shape.length) {
            throw new BadArgumentException("The shape " + Arrays.toString(shape) + " needs " + shape.length
                    + " strides, but got " + Arrays.toString(strides) + ".");
        }
        return new TensorLayout(type, checked(shape), strides.clone());
    }

    /** Returns the type of the elements. */
    public DataType type() {
        return type;
    }

    /** Returns a copy of the extent of each dimension. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns a copy of the step of each dimension, in elements. */
    public long[] strides() {
        return strides.clone();
    }

    /** Returns how many bytes into the range the element with all indices 0 is. */
    public long firstElementOffset() {
        return firstElementOffset;
    }

    /** Returns the length of the range, with any gaps between elements. */
    public long bytes() {
        return bytes;
    }

    static void checkDimensions(int count) {
        if (count < 0 || count > MOST_DIMENSIONS) {
            throw new BadArgumentException(
                    "A tensor may have 0 to " + MOST_DIMENSIONS + " dimensions, but this has " + count + ".");
        }
    }

    private static long[] checked(long[] shape) {
        checkDimensions(shape.length);
        long[] copy = shape.clone();
        if (Arrays.stream(copy).anyMatch(extent -> extent < 0)) {
            throw new BadArgumentException("The shape " + Arrays.toString(copy) + " has a negative extent.");
        }
        return copy;
    }

    private static BadArgumentException tooLarge(long[] shape) {
        return new BadArgumentException(
                "A tensor of shape " + Arrays.toString(shape) + " spans more bytes than a long can count.");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorLayout layout
                && type.equals(layout.type)
                && Arrays.equals(shape, layout.shape)
                && Arrays.equals(strides, layout.strides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(type, Arrays.hashCode(shape), Arrays.hashCode(strides));
    }

    @Override
    public String toString() {
        return type + Arrays.toString(shape) + " with strides " + Arrays.toString(strides);
    }
}
