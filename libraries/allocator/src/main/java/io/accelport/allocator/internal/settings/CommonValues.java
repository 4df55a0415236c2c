package io.accelport.allocator.internal.settings;

import static io.accelport.allocator.internal.cache.CacheSettings.DEFAULTS;
import static io.accelport.allocator.internal.cache.CacheSettings.NO_LIMIT;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.cache.CacheSettings.Strategy;
import io.accelport.allocator.internal.settings.Mistake.Gravity;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** The common keys' values for one type, starting from the defaults. Sizes are in bytes. */
final class CommonValues {
    private static final int MEBIBYTE_SHIFT = 20;
    private static final long SMALLEST_SEGMENT_MB = 11;

    /** Leaves the allocator room to round and add sizes. */
    private static final long LARGEST_SEGMENT_MB = 1L << 40;

    private static final String PYTORCHS_NAME_FOR_SHARED = "cudaMallocAsync";
    private static final List<String> STRATEGIES =
            Arrays.stream(Strategy.values()).map(CommonValues::nameOf).toList();

    private Strategy strategy = DEFAULTS.strategy();
    private long largeSegmentSize = DEFAULTS.largeSegmentSize();
    private long maxSplitSize = DEFAULTS.maxSplitSize();
    private OptionalLong maxNonSplitRounding = OptionalLong.empty();
    private List<Long> divisions = DEFAULTS.roundUpDivisions();
    private double collectionThreshold = DEFAULTS.garbageCollectionThreshold();
    private boolean expandableSegments = DEFAULTS.expandableSegments();
    private double memoryFraction = DEFAULTS.memoryFraction();
    private boolean pinnedBackgroundThreads = DEFAULTS.pinnedUseBackgroundThreads();
    private long pinnedMaxRoundThreshold = DEFAULTS.pinnedMaxRoundThreshold();
    private long pinnedMaxCachedSize = DEFAULTS.pinnedMaxCachedSize();

    /** Changes nothing if it throws. */
    void assign(CommonKey key, Assignment given) {
        switch (key) {
            case BACKEND -> strategy = strategy(given);
            case LARGE_SEGMENT_SIZE_MB -> largeSegmentSize = segmentSize(given);
            case MAX_SPLIT_SIZE_MB -> maxSplitSize = atLeastASegment(given);
            case MAX_NON_SPLIT_ROUNDING_MB -> maxNonSplitRounding = OptionalLong.of(atLeastASegment(given));
            case ROUNDUP_POWER2_DIVISIONS -> divisions = Divisions.read(given, divisions);
            case GARBAGE_COLLECTION_THRESHOLD -> collectionThreshold = fraction(given, false);
            case EXPANDABLE_SEGMENTS -> expandableSegments = Values.flag(given.key(), given.word());
            case PER_PROCESS_MEMORY_FRACTION -> memoryFraction = fraction(given, true);
            case PINNED_USE_BACKGROUND_THREADS -> pinnedBackgroundThreads = Values.flag(given.key(), given.word());
            case PINNED_MAX_ROUND_THRESHOLD_MB -> pinnedMaxRoundThreshold = bytes(given);
            case PINNED_MAX_CACHED_SIZE_MB -> pinnedMaxCachedSize = bytes(given);
        }
    }

    /** Returns a value in its key's own unit, or nothing for no limit. */
    Optional<Object> get(CommonKey key) {
        return switch (key) {
            case BACKEND -> Optional.of(nameOf(strategy));
            case LARGE_SEGMENT_SIZE_MB -> mebibytes(largeSegmentSize);
            case MAX_SPLIT_SIZE_MB -> mebibytes(maxSplitSize);
            case MAX_NON_SPLIT_ROUNDING_MB -> mebibytes(maxNonSplitRounding.orElse(largeSegmentSize));
            case ROUNDUP_POWER2_DIVISIONS -> Optional.of(divisions);
            case GARBAGE_COLLECTION_THRESHOLD -> Optional.of(collectionThreshold);
            case EXPANDABLE_SEGMENTS -> Optional.of(expandableSegments);
            case PER_PROCESS_MEMORY_FRACTION -> Optional.of(memoryFraction);
            case PINNED_USE_BACKGROUND_THREADS -> Optional.of(pinnedBackgroundThreads);
            case PINNED_MAX_ROUND_THRESHOLD_MB -> mebibytes(pinnedMaxRoundThreshold);
            case PINNED_MAX_CACHED_SIZE_MB -> mebibytes(pinnedMaxCachedSize);
        };
    }

    /** Names the other key without which one that is set does nothing. */
    Optional<String> missingPartnerOf(CommonKey key) {
        if (key == CommonKey.GARBAGE_COLLECTION_THRESHOLD && memoryFraction == 1) {
            return Optional.of("a per_process_memory_fraction below 1");
        }
        if (key == CommonKey.MAX_NON_SPLIT_ROUNDING_MB && maxSplitSize == NO_LIMIT) {
            return Optional.of("a max_split_size_mb");
        }
        return Optional.empty();
    }

    CacheSettings toCacheSettings() {
        return new CacheSettings(
                strategy,
                maxSplitSize,
                maxNonSplitRounding.orElse(largeSegmentSize),
                largeSegmentSize,
                collectionThreshold,
                divisions,
                expandableSegments,
                memoryFraction,
                pinnedBackgroundThreads,
                pinnedMaxRoundThreshold,
                pinnedMaxCachedSize);
    }

    private long atLeastASegment(Assignment given) {
        long bytes = bytes(given);
        if (bytes < largeSegmentSize) {
            String wanted = "at least " + (largeSegmentSize >> MEBIBYTE_SHIFT) + ", the large segment size";
            throw Values.unfit(given.key(), wanted, given.word());
        }
        return bytes;
    }

    private static long segmentSize(Assignment given) {
        long bytes = bytes(given);
        if (bytes >> MEBIBYTE_SHIFT < SMALLEST_SEGMENT_MB || bytes >> MEBIBYTE_SHIFT > LARGEST_SEGMENT_MB) {
            throw Values.unfit(given.key(), "a size from " + SMALLEST_SEGMENT_MB + " to 2^40", given.word());
        }
        return bytes;
    }

    private static long bytes(Assignment given) {
        BigInteger bytes = Values.whole(given.key(), given.word()).shiftLeft(MEBIBYTE_SHIFT);
        return bytes.bitLength() < Long.SIZE ? bytes.longValueExact() : NO_LIMIT;
    }

    private static double fraction(Assignment given, boolean endsIncluded) {
        double fraction = Values.fraction(given.key(), given.word());
        if (endsIncluded ? fraction < 0 || fraction > 1 : fraction <= 0 || fraction >= 1) {
            String wanted = endsIncluded ? "a number from 0 to 1" : "a number above 0 and below 1";
            throw Values.unfit(given.key(), wanted, given.word());
        }
        return fraction;
    }

    /** PyTorch may gain backends of its own, which a string that is shared with it may name. */
    private static Strategy strategy(Assignment given) {
        Token word = given.word();
        if (word.text().equalsIgnoreCase(PYTORCHS_NAME_FOR_SHARED)) {
            return Strategy.SHARED;
        }
        try {
            return Strategy.valueOf(Values.choice(given.key(), STRATEGIES, word).toUpperCase(Locale.ROOT));
        } catch (Mistake unknown) {
            throw new Mistake(unknown.position, Gravity.FOREIGN, String.valueOf(unknown.getMessage()));
        }
    }

    private static Optional<Object> mebibytes(long bytes) {
        return bytes == NO_LIMIT ? Optional.empty() : Optional.of(bytes >> MEBIBYTE_SHIFT);
    }

    private static String nameOf(Strategy strategy) {
        return strategy.name().toLowerCase(Locale.ROOT);
    }
}
