package io.accelport.transport;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceSlice;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.transport.internal.layout.Layout;
import java.util.Arrays;

/**
 * A range of device memory with an element type, a shape and strides. It describes the memory and does not own it.
 * Immutable.
 */
public final class Tensor {
    private final DeviceSlice data;
    private final Layout layout;

    private Tensor(DeviceSlice data, Layout layout) {
        this.data = data;
        this.layout = layout;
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
        return new Tensor(data, Layout.contiguous(elementType, copy));
    }

    /**
     * Describes a view with a step for each dimension, counted in elements. A step may be zero or negative. The range starts
     * at the element with the lowest address, and may go on past the highest.
     *
     * @throws BadArgumentException if an element lies past the end of the range
     * @since 0.2
     */
    public static Tensor strided(DeviceSlice data, ElementType elementType, long[] shape, long[] strides) {
        Layout layout = Layout.strided(elementType, shape.clone(), strides.clone());
        if (layout.bytes() > data.size()) {
            throw new BadArgumentException(
                    "A tensor of " + layout + " spans " + layout.bytes() + " bytes, but was given the " + data + ".");
        }
        return new Tensor(layout.bytes() == data.size() ? data : data.slice(0, layout.bytes()), layout);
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
        return Layout.bytesOf(elementType, shape);
    }

    /** Returns the memory from the lowest element to the highest, with any gaps between elements. */
    public DeviceSlice data() {
        return data;
    }

    /** Returns the device that the memory is on. */
    public Device device() {
        return data.device();
    }

    /** Returns the type of the elements. */
    public ElementType elementType() {
        return layout.type();
    }

    /** Returns a copy of the dimensions, outermost first. */
    public long[] shape() {
        return layout.shape();
    }

    /**
     * Returns a copy of the step of each dimension, in elements.
     *
     * @since 0.2
     */
    public long[] strides() {
        return layout.strides();
    }

    /**
     * Returns how many bytes into {@link #data} the element with all indices 0 is. That is 0 unless a stride is negative.
     *
     * @since 0.2
     */
    public long firstElementOffset() {
        return layout.firstElementOffset();
    }

    /**
     * Tells whether the elements lie without gaps, with the last index varying fastest, as {@link #of} describes them.
     *
     * @since 0.2
     */
    public boolean isContiguous() {
        return layout.isContiguous();
    }

    @Override
    public String toString() {
        return layout + " on " + device();
    }
}
