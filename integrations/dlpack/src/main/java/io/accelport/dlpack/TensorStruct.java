package io.accelport.dlpack;

import com.sun.jna.Pointer;
import io.accelport.spi.BadArgumentException;

/** Reads and writes a {@code DLTensor}. */
final class TensorStruct {
    static final int DATA = 0;
    static final int DEVICE_TYPE = 8;
    static final int DEVICE_ID = 12;
    static final int DIMENSIONS = 16;
    static final int CODE = 20;
    static final int BITS = 21;
    static final int LANES = 22;
    static final int SHAPE = 24;
    static final int STRIDES = 32;
    static final int BYTE_OFFSET = 40;

    private final Pointer struct;

    TensorStruct(long address) {
        struct = new Pointer(address);
    }

    static long bytesForArrays(TensorLayout layout) {
        return 2L * Long.BYTES * layout.shape().length;
    }

    /** The offset stays 0, since some consumers ignore it. */
    void write(long firstElement, DevicePlace place, TensorLayout layout, Pointer arrays) {
        long[] shape = layout.shape();
        Pointer strides = arrays.share((long) Long.BYTES * shape.length);
        arrays.write(0, shape, 0, shape.length);
        strides.write(0, layout.strides(), 0, shape.length);
        struct.setLong(DATA, firstElement);
        struct.setInt(DEVICE_TYPE, place.type());
        struct.setInt(DEVICE_ID, place.id());
        struct.setInt(DIMENSIONS, shape.length);
        struct.setByte(CODE, (byte) layout.type().code());
        struct.setByte(BITS, (byte) layout.type().bits());
        struct.setShort(LANES, (short) layout.type().lanes());
        struct.setPointer(SHAPE, arrays);
        struct.setPointer(STRIDES, strides);
        struct.setLong(BYTE_OFFSET, 0);
    }

    long firstElement() {
        long data = struct.getLong(DATA);
        if (data == 0) {
            throw new BadArgumentException("The tensor has elements, but its data pointer is null.");
        }
        return data + struct.getLong(BYTE_OFFSET);
    }

    DevicePlace place() {
        return new DevicePlace(struct.getInt(DEVICE_TYPE), struct.getInt(DEVICE_ID));
    }

    TensorLayout layout() {
        DataType type = DataType.of(
                Byte.toUnsignedInt(struct.getByte(CODE)),
                Byte.toUnsignedInt(struct.getByte(BITS)),
                Short.toUnsignedInt(struct.getShort(LANES)));
        int dimensions = struct.getInt(DIMENSIONS);
        TensorLayout.checkDimensions(dimensions);
        if (dimensions == 0) {
            return TensorLayout.of(type);
        }
        Pointer shape = struct.getPointer(SHAPE);
        if (shape == null) {
            throw new BadArgumentException("The tensor has " + dimensions + " dimensions, but its shape is null.");
        }
        long[] extents = shape.getLongArray(0, dimensions);
        Pointer strides = struct.getPointer(STRIDES);
        return strides == null
                ? TensorLayout.of(type, extents)
                : TensorLayout.strided(type, extents, strides.getLongArray(0, dimensions));
    }
}
