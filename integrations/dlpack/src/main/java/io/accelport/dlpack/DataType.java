package io.accelport.dlpack;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The type of a tensor's elements: DLPack's {@code DLDataType}. Immutable. */
public final class DataType {
    private static final List<String> CODE_NAMES =
            List.of("int", "uint", "float", "handle", "bfloat", "complex", "bool");

    /** Java's {@code byte}. */
    public static final DataType INT8 = of(0, 8, 1);

    /** Java's {@code short}. */
    public static final DataType INT16 = of(0, 16, 1);

    /** Java's {@code int}. */
    public static final DataType INT32 = of(0, 32, 1);

    /** Java's {@code long}. */
    public static final DataType INT64 = of(0, 64, 1);

    /** An unsigned byte. */
    public static final DataType UINT8 = of(1, 8, 1);

    /** IEEE half precision. */
    public static final DataType FLOAT16 = of(2, 16, 1);

    /** Java's {@code float}. */
    public static final DataType FLOAT32 = of(2, 32, 1);

    /** Java's {@code double}. */
    public static final DataType FLOAT64 = of(2, 64, 1);

    /** The upper half of a {@code float}. */
    public static final DataType BFLOAT16 = of(4, 16, 1);

    /** A byte that is 0 or 1. */
    public static final DataType BOOL = of(6, 8, 1);

    private final int code;
    private final int bits;
    private final int lanes;

    private DataType(int code, int bits, int lanes) {
        this.code = code;
        this.bits = bits;
        this.lanes = lanes;
    }

    /**
     * Returns any type, by its {@code DLDataTypeCode}, the bits of one lane, and the lanes in an element.
     *
     * @throws UnsupportedFeatureException unless an element is a whole number of bytes
     */
    public static DataType of(int code, int bits, int lanes) {
        if (code < 0 || code > 255 || bits < 1 || bits > 255 || lanes < 1 || lanes > 65535) {
            throw new BadArgumentException(
                    "DLPack has no element type with code " + code + ", " + bits + " bits and " + lanes + " lanes.");
        }
        if (bits * lanes % 8 != 0) {
            throw new UnsupportedFeatureException(
                    "Elements of " + bits * lanes + " bits are not whole bytes. Pack them into lanes, or into uint8.");
        }
        return new DataType(code, bits, lanes);
    }

    /** Returns the {@code DLDataTypeCode}. */
    public int code() {
        return code;
    }

    /** Returns the width of one lane. */
    public int bits() {
        return bits;
    }

    /** Returns how many values one element packs; nearly always 1. */
    public int lanes() {
        return lanes;
    }

    /** Returns the size of one element. */
    public int bytes() {
        return bits * lanes / 8;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DataType type && code == type.code && bits == type.bits && lanes == type.lanes;
    }

    @Override
    public int hashCode() {
        return code << 24 | bits << 16 | lanes;
    }

    @Override
    public String toString() {
        String name = code < CODE_NAMES.size() ? CODE_NAMES.get(code) : "code" + code + "_";
        return name + bits + (lanes == 1 ? "" : "x" + lanes);
    }
}
