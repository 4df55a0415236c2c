package io.accelport.transport;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceSlice;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import java.util.Arrays;
import java.util.Objects;

/** A range of device memory with an element type and a shape. It describes the memory and does not own it. Immutable. */
public final class Tensor {
    private final DeviceSlice data;
    private final ElementType elementType;
    private final long[] shape;

    private Tensor(DeviceSlice data, ElementType elementType, long[] shape) {
        this.data = data;
        this.elementType = elementType;
        this.shape = shape;
    }

    /**
     * Describes a buffer or a slice whose elements lie densely. A shape with no dimensions is a scalar.
     *
     * @throws BadArgumentException unless the shape covers exactly the range's bytes
     */
    public static Tensor of(DeviceSlice data, ElementType elementType, long... shape) {
        long[] copy = shape.clone();
        long bytes = bytesOf(elementType, copy);
        if (bytes != data.size()) {
            throw new BadArgumentException("A tensor of " + elementType + Arrays.toString(copy) + " takes " + bytes
                    + " bytes, but was given the " + data + ".");
        }
        return new Tensor(data, elementType, copy);
    }

    /** Describes a range as one dimension of unsigned bytes. */
    public static Tensor ofBytes(DeviceSlice data) {
        return of(data, ElementType.UINT8, data.size());
    }

    /**
     * Returns the bytes that a tensor of this type and shape takes.
     *
     * @throws BadArgumentException if a dimension is negative, or the size does not fit in a {@code long}
     */
    public static long bytesOf(ElementType elementType, long... shape) {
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

    /** Returns the memory. */
    public DeviceSlice data() {
        return data;
    }

    /** Returns the device that the memory is on. */
    public Device device() {
        return data.device();
    }

    /** Returns the type of the elements. */
    public ElementType elementType() {
        return elementType;
    }

    /** Returns a copy of the dimensions, outermost first. */
    public long[] shape() {
        return shape.clone();
    }

    @Override
    public String toString() {
        return elementType + Arrays.toString(shape) + " on " + device();
    }
}
