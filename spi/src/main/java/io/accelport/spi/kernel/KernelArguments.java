package io.accelport.spi.kernel;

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
        FLOAT64(8);

        private final int bytes;

        Kind(int bytes) {
            this.bytes = bytes;
        }

        /** Returns the size, which is also the alignment. */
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
}
