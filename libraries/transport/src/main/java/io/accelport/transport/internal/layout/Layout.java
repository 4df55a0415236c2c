package io.accelport.transport.internal.layout;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import java.util.Arrays;
import java.util.Objects;

/** How a tensor's elements lie in a range that starts at the lowest of them. It keeps the arrays that it is given. */
public final class Layout {
    private final ElementType type;
    private final long[] shape;
    private final long[] strides;
    private final long bytes;

    private Layout(ElementType type, long[] shape, long[] strides, long bytes) {
        this.type = type;
        this.shape = shape;
        this.strides = strides;
        this.bytes = bytes;
    }

    public static Layout contiguous(ElementType type, long[] shape) {
        long bytes = bytesOf(type, shape);
        long[] strides = new long[shape.length];
        long step = 1;
        for (int i = shape.length - 1; i >= 0; i--) {
            strides[i] = step;
            step *= Math.max(shape[i], 1);
        }
        return new Layout(type, shape, strides, bytes);
    }

    public static Layout strided(ElementType type, long[] shape, long[] strides) {
        if (strides.length != shape.length) {
            throw new BadArgumentException("The shape " + Arrays.toString(shape) + " needs " + shape.length
                    + " strides, but got " + Arrays.toString(strides) + ".");
        }
        if (bytesOf(type, shape) == 0) {
            return new Layout(type, shape, strides, 0);
        }
        try {
            long span = 1;
            for (int i = 0; i < shape.length; i++) {
                span = Math.addExact(span, Math.absExact(Math.multiplyExact(shape[i] - 1, strides[i])));
            }
            return new Layout(type, shape, strides, Math.multiplyExact(span, type.bytes()));
        } catch (ArithmeticException e) {
            throw new BadArgumentException(
                    "The strides " + Arrays.toString(strides) + " are too large for any memory.", e);
        }
    }

    /** Returns the bytes of the elements alone. */
    public static long bytesOf(ElementType elementType, long[] shape) {
        long smallest = Arrays.stream(shape).min().orElse(1);
        if (smallest < 0) {
            throw new BadArgumentException("The shape " + Arrays.toString(shape) + " has a negative dimension.");
        }
        long bytes = Objects.requireNonNull(elementType, "elementType").bytes();
        try {
            return smallest == 0 ? 0 : Arrays.stream(shape).reduce(bytes, Math::multiplyExact);
        } catch (ArithmeticException e) {
            throw new BadArgumentException("The shape " + Arrays.toString(shape) + " is too large for any memory.", e);
        }
    }

    public ElementType type() {
        return type;
    }

    public long[] shape() {
        return shape.clone();
    }

    public long[] strides() {
        return strides.clone();
    }

    public int dimensions() {
        return shape.length;
    }

    /** Returns the length of the range, with any gaps. */
    public long bytes() {
        return bytes;
    }

    public long firstElementOffset() {
        long before = 0;
        for (int i = 0; i < shape.length && bytes > 0; i++) {
            before -= Math.min((shape[i] - 1) * strides[i], 0);
        }
        return before * type.bytes();
    }

    public boolean isContiguous() {
        long step = 1;
        for (int i = shape.length - 1; i >= 0 && bytes > 0; i--) {
            if (shape[i] > 1 && strides[i] != step) {
                return false;
            }
            step *= shape[i];
        }
        return true;
    }

    @Override
    public String toString() {
        return type + Arrays.toString(shape) + (isContiguous() ? "" : " with strides " + Arrays.toString(strides));
    }
}
