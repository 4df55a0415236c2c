package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;

/** The checks on sizes and offsets, written so that none can overflow. */
final class Bounds {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private Bounds() {}

    static void checkSize(long bytes) {
        if (bytes < 0) {
            throw new BadArgumentException("A size cannot be negative, but was " + bytes + ". If it is a product, "
                    + "multiply as long: an int overflows at 2 GiB.");
        }
    }

    static void checkInside(long offset, long length, long size, Object whole) {
        if (offset < 0 || length < 0 || length > size - offset) {
            throw new BadArgumentException(length + " bytes at offset " + offset + " are outside the " + whole + ".");
        }
    }

    /** Returns how many elements a range holds. */
    static int arrayLength(long bytes, int elementBytes) {
        if (bytes % elementBytes != 0) {
            throw new BadArgumentException("The source has " + bytes + " bytes, which is not a whole number of "
                    + elementBytes + "-byte elements.");
        }
        if (bytes / elementBytes > LONGEST_ARRAY) {
            throw new BadArgumentException(
                    "The source has " + bytes + " bytes, which no Java array can hold. Download it in slices.");
        }
        return (int) (bytes / elementBytes);
    }

    static void checkFits(long sourceBytes, long targetBytes) {
        if (sourceBytes > targetBytes) {
            throw new BadArgumentException("The source has " + sourceBytes + " bytes, but the target has room for "
                    + targetBytes + ". To copy a part, pass a slice.");
        }
    }
}
