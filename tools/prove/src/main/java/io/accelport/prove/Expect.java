package io.accelport.prove;

import java.util.Arrays;

/** The steps' checks, which throw {@link AssertionError}. */
final class Expect {
    private Expect() {}

    static void that(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    static void same(String what, byte[] expected, byte[] seen) {
        int at = Arrays.mismatch(expected, seen);
        if (at >= 0) {
            throw new AssertionError(
                    what + ": byte " + at + " is " + seen[at] + ", and should be " + expected[at] + ".");
        }
    }

    /** Returns the largest difference. A NaN is never within the tolerance. */
    static double near(String what, double[] expected, float[] seen, double tolerance) {
        that(
                seen.length == expected.length,
                what + " has " + seen.length + " values, and not " + expected.length + ".");
        double largest = 0;
        for (int i = 0; i < expected.length; i++) {
            double difference = Math.abs(seen[i] - expected[i]);
            if (Double.isNaN(difference) || difference > tolerance) {
                throw new AssertionError(
                        what + ": value " + i + " is " + seen[i] + ", and should be " + (float) expected[i] + ".");
            }
            largest = Math.max(largest, difference);
        }
        return largest;
    }
}
