package io.accelport.spi;

/** The type of a tensor's elements. Later releases may add more. */
public enum ElementType {
    /** A signed 8-bit integer. */
    INT8(1),
    /** An unsigned 8-bit integer. */
    UINT8(1),
    /** A signed 16-bit integer. */
    INT16(2),
    /** An unsigned 16-bit integer. */
    UINT16(2),
    /** A signed 32-bit integer. */
    INT32(4),
    /** An unsigned 32-bit integer. */
    UINT32(4),
    /** A signed 64-bit integer. */
    INT64(8),
    /** An unsigned 64-bit integer. */
    UINT64(8),
    /** An IEEE 754 half-precision number. */
    FLOAT16(2),
    /** The upper half of a {@link #FLOAT32}. */
    BFLOAT16(2),
    /** An IEEE 754 single-precision number. */
    FLOAT32(4),
    /** An IEEE 754 double-precision number. */
    FLOAT64(8);

    private final int bytes;

    ElementType(int bytes) {
        this.bytes = bytes;
    }

    /** Returns the size of one element. */
    public int bytes() {
        return bytes;
    }
}
