package io.accelport.conformance.internal.rig;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How much a run may take.
 *
 * @param deadline when a rule counts as hung
 * @param lag how long the work that delays a stream should last. It sets how surely a fault shows, never a verdict on
 *     a correct plugin.
 * @param memoryBytes the most memory that one rule may take
 * @param spareHostBytes tells how much memory the machine can spare
 */
public record Limits(Duration deadline, Duration lag, long memoryBytes, LongSupplier spareHostBytes, Effort effort) {
    public static Limits of(Duration deadline, long memoryBytes, Effort effort) {
        return new Limits(deadline, Duration.ofMillis(Lag.USUAL_MILLIS), memoryBytes, SpareHostMemory::bytes, effort);
    }
}
