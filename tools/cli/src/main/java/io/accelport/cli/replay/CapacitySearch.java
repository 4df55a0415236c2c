package io.accelport.cli.replay;

import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Finds the smallest device on which some setting fits a workload, to the nearest 2 MiB. */
record CapacitySearch(long tooSmall, BiPredicate<String, Long> fits) {
    private static final long STEP = 2 << 20;

    /** A run has fitted with these. */
    record Found(String settings, long capacity) {}

    Optional<Found> among(List<String> candidates) {
        Found best = null;
        for (String settings : candidates) {
            long high = best == null ? firstThatFits(settings) : best.capacity() - STEP;
            if (high > tooSmall && (best == null || fits.test(settings, high))) {
                best = new Found(settings, narrow(settings, high));
            }
        }
        return Optional.ofNullable(best);
    }

    /** Returns 0 if no device that a replay can simulate is large enough. */
    private long firstThatFits(String settings) {
        for (long more = (tooSmall / 16 / STEP + 1) * STEP; more <= Quantities.Capacity.LARGEST; more *= 2) {
            long capacity = tooSmall / STEP * STEP + more;
            if (fits.test(settings, capacity)) {
                return capacity;
            }
        }
        return 0;
    }

    private long narrow(String settings, long fitting) {
        long low = tooSmall / STEP * STEP;
        long high = fitting;
        while (high - low > STEP) {
            long middle = (low + high) / 2 / STEP * STEP;
            if (middle > tooSmall && fits.test(settings, middle)) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high;
    }
}
