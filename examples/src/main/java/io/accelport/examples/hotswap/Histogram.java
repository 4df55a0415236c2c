package io.accelport.examples.hotswap;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Counts durations from many threads, in steps of 1 µs up to a second. */
final class Histogram {
    private static final long STEP_NANOS = 1000;
    private static final int STEPS = 1_000_000;

    private final AtomicLongArray counts = new AtomicLongArray(STEPS);

    void add(long nanos) {
        counts.incrementAndGet((int) Math.min(STEPS - 1, nanos / STEP_NANOS));
    }

    /** Rounds up to a step, and is 0 if nothing was counted. */
    double percentileMillis(int percent) {
        double wanted = IntStream.range(0, STEPS).mapToLong(counts::get).sum() * (percent / 100.0);
        int steps = 0;
        for (long seen = 0; seen < wanted; steps++) {
            seen += counts.get(steps);
        }
        return steps * STEP_NANOS / 1e6;
    }
}
