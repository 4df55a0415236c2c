package io.accelport.allocator.internal.cache;

import java.util.Collections;
import java.util.List;

/**
 * The effective common settings for one backend. Sizes are in bytes.
 *
 * @param garbageCollectionThreshold 0 for off
 * @param roundUpDivisions {@value #DIVISION_SLOTS} counts, each 0 or a power of two
 * @param memoryFraction 1 for no limit
 */
public record CacheSettings(
        Strategy strategy,
        long maxSplitSize,
        long maxNonSplitRounding,
        long largeSegmentSize,
        double garbageCollectionThreshold,
        List<Long> roundUpDivisions,
        boolean expandableSegments,
        double memoryFraction,
        boolean pinnedUseBackgroundThreads,
        long pinnedMaxRoundThreshold,
        long pinnedMaxCachedSize) {

    public static final long NO_LIMIT = Long.MAX_VALUE;
    public static final int DIVISION_SLOTS = 16;
    public static final CacheSettings DEFAULTS = new CacheSettings(
            Strategy.NATIVE,
            NO_LIMIT,
            20L << 20,
            20L << 20,
            0,
            Collections.nCopies(DIVISION_SLOTS, 0L),
            false,
            1,
            false,
            NO_LIMIT,
            NO_LIMIT);

    /** The values of the key {@code backend}. */
    public enum Strategy {
        NATIVE,
        STITCHED,
        SHARED
    }

    public CacheSettings {
        roundUpDivisions = List.copyOf(roundUpDivisions);
    }
}
