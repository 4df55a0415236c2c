package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's arguments, which can be launched again and again, or cleared and refilled, without making garbage. Each
 * must have the type of the kernel's parameter, which a launch checks if the {@linkplain Kernel#parameters parameters}
 * are known. It is for one thread at a time.
 */
public final class LaunchArguments {
    private final ArgumentList list = new ArgumentList();

    /** Starts an empty list. */
    public LaunchArguments() {}

    static LaunchArguments of(@Nullable Object... values) {
        LaunchArguments arguments = new LaunchArguments();
        for (Object value : values) {
            arguments.addBoxed(value);
        }
        return arguments;
    }

    private void addBoxed(@Nullable Object value) {
        if (value == null) {
            addNull();
        } else if (value instanceof DeviceSlice slice) {
            add(slice);
        } else if (value instanceof KernelStructure structure) {
            addStructure(structure);
        } else if (value instanceof KernelScalar scalar) {
            addScalar(scalar);
        } else if (value instanceof Integer number) {
            addInt(number);
        } else if (value instanceof Long number) {
            addLong(number);
        } else if (value instanceof Float number) {
            addFloat(number);
        } else if (value instanceof Double number) {
            addDouble(number);
        } else if (value instanceof Short number) {
            addShort(number);
        } else if (value instanceof Byte number) {
            addByte(number);
        } else {
            throw new BadArgumentException(
                    "Argument " + list.count() + " is a " + value.getClass().getSimpleName()
                            + ", which a kernel cannot take. Pass a device buffer or slice, null, a KernelStructure, or a byte, "
                            + "short, int, long, float or double.");
        }
    }

    /** Adds a range's address. Each launch checks and tracks the range as a copy does. */
    public LaunchArguments add(DeviceSlice slice) {
        return add(Kind.ADDRESS, 0, Objects.requireNonNull(slice, "slice"));
    }

    /** Adds a null address. */
    public LaunchArguments addNull() {
        return add(Kind.ADDRESS, 0, null);
    }

    /** Adds an 8-bit integer. */
    public LaunchArguments addByte(byte value) {
        return add(Kind.INT8, value, null);
    }

    /** Adds a 16-bit integer, or the bits of a half-precision number. */
    public LaunchArguments addShort(short value) {
        return add(Kind.INT16, value, null);
    }

    /** Adds a 32-bit integer. */
    public LaunchArguments addInt(int value) {
        return add(Kind.INT32, value, null);
    }

    /** Adds a 64-bit integer. */
    public LaunchArguments addLong(long value) {
        return add(Kind.INT64, value, null);
    }

    /** Adds a {@code float}. */
    public LaunchArguments addFloat(float value) {
        return add(Kind.FLOAT32, Float.floatToRawIntBits(value), null);
    }

    /** Adds a {@code double}. */
    public LaunchArguments addDouble(double value) {
        return add(Kind.FLOAT64, Double.doubleToRawLongBits(value), null);
    }

    /**
     * Adds a structure or vector, by value.
     *
     * @since 0.2
     */
    public LaunchArguments addStructure(KernelStructure structure) {
        list.add(Objects.requireNonNull(structure, "structure"));
        return this;
    }

    /**
     * Adds a scalar whose value is read at each launch, and at each replay of a graph that has captured the launch.
     *
     * @since 0.2
     */
    public LaunchArguments addScalar(KernelScalar scalar) {
        list.add(Objects.requireNonNull(scalar, "scalar"));
        return this;
    }

    /** Removes every argument. */
    public LaunchArguments clear() {
        list.truncate(0);
        return this;
    }

    ArgumentList list() {
        return list;
    }

    private LaunchArguments add(Kind kind, long bits, @Nullable DeviceSlice slice) {
        list.add(kind, bits, 0, slice);
        return this;
    }
}
