package io.accelport.benchmarks.harness;

import java.util.Comparator;
import java.util.List;

/**
 * What one operation takes.
 *
 * @param garbage heap bytes, over all threads; NaN where it was not measured
 */
public record Cost(double nanos, double garbage) {
    public static Cost ofNanos(double nanos) {
        return new Cost(nanos, Double.NaN);
    }

    public static Cost medianOf(List<Cost> costs) {
        List<Cost> sorted =
                costs.stream().sorted(Comparator.comparingDouble(Cost::nanos)).toList();
        Cost below = sorted.get((sorted.size() - 1) / 2);
        Cost above = sorted.get(sorted.size() / 2);
        return new Cost((below.nanos + above.nanos) / 2, (below.garbage + above.garbage) / 2);
    }

    public Cost dividedBy(long operations) {
        return new Cost(nanos / operations, garbage / operations);
    }

    public Cost orIfFaster(Cost other) {
        return other.nanos < nanos ? other : this;
    }
}
