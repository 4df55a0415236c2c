package io.accelport.allocator.internal.cache;

/**
 * Choices without a branch, for those that depend on the sizes a program asks for. The processor would guess such a branch
 * wrong half the time, which costs more than working out both sides. A <em>mask</em> has all bits set, or none.
 */
final class Masks {
    private Masks() {}

    static int ifNonZero(int value) {
        return (value | -value) >> 31;
    }

    static int ifNonZero(long value) {
        return ifNegative(value | -value);
    }

    static int ifNegative(long value) {
        return (int) (value >> 63);
    }

    static int choose(int mask, int ifSet, int ifClear) {
        return ifClear ^ ((ifSet ^ ifClear) & mask);
    }

    /** Returns the value, or 0 if it is negative. */
    static long positive(long value) {
        return value & ~(value >> 63);
    }
}
