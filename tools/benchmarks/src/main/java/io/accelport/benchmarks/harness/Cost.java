package io.accelport.benchmarks.harness;

/**
 * What one operation takes.
 *
 * @param garbage heap bytes, over all threads; NaN where it was not measured
 */
public record Cost(double nanos, double garbage) {
    public static Cost ofNanos(double nanos) {
        return new Cost(nanos, Double.NaN);
    }

    public Cost dividedBy(long operations) {
        return new Cost(nanos / operations, garbage / operations);
    }

    public Cost orIfFaster(Cost other) {
        return other.nanos < nanos ? other : this;
    }
}
