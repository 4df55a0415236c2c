package io.accelport.benchmarks.harness;

import java.math.BigDecimal;

/**
 * A bound on the ratio to a peer, and on garbage.
 *
 * @param ofSpeed true for a least speed, false for a most time
 * @param mostGarbage in bytes for each operation
 */
public record Target(boolean ofSpeed, double factor, double mostGarbage) {
    /** For a row that only informs. */
    public static final Target NONE = timeAtMost(Double.POSITIVE_INFINITY);

    public static Target speedAtLeast(double factor) {
        return new Target(true, factor, Double.POSITIVE_INFINITY);
    }

    public static Target timeAtMost(double factor) {
        return new Target(false, factor, Double.POSITIVE_INFINITY);
    }

    public Target withGarbageAtMost(int bytes) {
        return new Target(ofSpeed, factor, bytes);
    }

    public String unit() {
        return ofSpeed ? "x speed" : "x time";
    }

    @Override
    public String toString() {
        if (equals(NONE)) {
            return "none";
        }
        return (ofSpeed ? ">= " : "<= ")
                + BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString() + "x"
                + (Double.isInfinite(mostGarbage) ? "" : ", " + Math.round(mostGarbage) + " B");
    }
}
