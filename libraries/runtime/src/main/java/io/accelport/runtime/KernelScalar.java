package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A kernel's argument whose value can change between the replays of a {@link DeviceGraph}, such as a decoder's position.
 * Each launch or replay takes the value that it has at that call. Its type never changes.
 *
 * @since 0.2
 */
public final class KernelScalar {
    private final Kind kind;
    private final AtomicLong bits;

    private KernelScalar(Kind kind, long bits) {
        this.kind = kind;
        this.bits = new AtomicLong(bits);
    }

    /** Returns an 8-bit integer. */
    public static KernelScalar ofByte(byte value) {
        return new KernelScalar(Kind.INT8, value);
    }

    /** Returns a 16-bit integer, or the bits of a half-precision number. */
    public static KernelScalar ofShort(short value) {
        return new KernelScalar(Kind.INT16, value);
    }

    /** Returns a 32-bit integer. */
    public static KernelScalar ofInt(int value) {
        return new KernelScalar(Kind.INT32, value);
    }

    /** Returns a 64-bit integer. */
    public static KernelScalar ofLong(long value) {
        return new KernelScalar(Kind.INT64, value);
    }

    /** Returns a {@code float}. */
    public static KernelScalar ofFloat(float value) {
        return new KernelScalar(Kind.FLOAT32, Float.floatToRawIntBits(value));
    }

    /** Returns a {@code double}. */
    public static KernelScalar ofDouble(double value) {
        return new KernelScalar(Kind.FLOAT64, Double.doubleToRawLongBits(value));
    }

    /**
     * Sets an integer of any width, or a floating-point number to the nearest value.
     *
     * @throws BadArgumentException if the value does not fit the integer
     */
    public void set(long value) {
        int unused = Long.SIZE - kind.bytes() * Byte.SIZE;
        if (isFloating()) {
            set((double) value);
        } else if (value << unused >> unused == value) {
            bits.setRelease(value);
        } else {
            throw new BadArgumentException(value + " does not fit a scalar of type " + kind + ".");
        }
    }

    /**
     * Sets a floating-point number to the nearest value.
     *
     * @throws BadArgumentException if the scalar is an integer
     */
    public void set(double value) {
        if (!isFloating()) {
            throw new BadArgumentException("A scalar of type " + kind + " cannot be set to " + value + ".");
        }
        bits.setRelease(
                kind == Kind.FLOAT32 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
    }

    private boolean isFloating() {
        return kind == Kind.FLOAT32 || kind == Kind.FLOAT64;
    }

    Kind kind() {
        return kind;
    }

    long bits() {
        return bits.get();
    }
}
