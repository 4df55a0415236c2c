package io.accelport.spi.kernel;

import io.accelport.spi.BadArgumentException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;

/** The arguments of one launch, in order. Only the core and tests implement it. */
public interface KernelArguments {
    /** The C type of an argument. */
    enum Kind {
        /** A device address, which may point into an allocation or be null. */
        ADDRESS(8),
        /** An 8-bit integer. */
        INT8(1),
        /** A 16-bit integer, or the bits of a half-precision number. */
        INT16(2),
        /** A 32-bit integer. */
        INT32(4),
        /** A 64-bit integer. */
        INT64(8),
        /** A {@code float}. */
        FLOAT32(4),
        /** A {@code double}. */
        FLOAT64(8),
        /**
         * A structure or vector that is passed by value. Only a plugin that {@linkplain Kernels#takesStructures takes
         * structures} is given one.
         *
         * @since 0.2
         */
        STRUCTURE(0);

        private final int bytes;

        Kind(int bytes) {
            this.bytes = bytes;
        }

        /** Returns the size, which is also the alignment, or 0 for a {@link #STRUCTURE}. */
        public int bytes() {
            return bytes;
        }
    }

    /** The most arguments that a launch has. */
    int MAXIMUM_COUNT = 256;

    /** Returns how many there are. */
    int count();

    /** Returns an argument's type. */
    Kind kind(int index);

    /** Returns an argument's bits, in the low {@link Kind#bytes} bytes. Integers are sign-extended. */
    long bits(int index);

    /** Returns how many bytes from an {@link Kind#ADDRESS} belong to its buffer, or 0 if it is null. */
    long extent(int index);

    /**
     * Returns an argument's size in bytes.
     *
     * @since 0.2
     */
    default int size(int index) {
        return kind(index).bytes();
    }

    /**
     * Returns the power of two that an argument's offset in a packed buffer must be a multiple of.
     *
     * @since 0.2
     */
    default int alignment(int index) {
        return kind(index).bytes();
    }

    /**
     * Returns the bytes of a {@link Kind#STRUCTURE}, in native order. Other launches share the buffer, so read it only
     * with the methods that take an index.
     *
     * @since 0.2
     */
    default ByteBuffer structure(int index) {
        throw new BadArgumentException("Argument " + index + " is not a structure.");
    }

    /**
     * Returns whom to tell if an argument turns out to be wrong only while the kernel runs. Unlike the arguments, the
     * listener may be kept. The plugin calls it from any thread, with a text that names the kernel, before the launch
     * counts as finished, and the device stays usable. Without a listener such a launch loses the device.
     *
     * @since 0.2
     */
    default Optional<Consumer<String>> failureListener() {
        return Optional.empty();
    }

    /**
     * Tells whether the caller means to queue another launch on the stream at once, as in a graph's replay. The plugin may
     * then put off starting this launch until the stream's next call.
     *
     * @since 0.2
     */
    default boolean isFollowed() {
        return false;
    }
}
