package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats;

/** The values behind {@link MemoryStats}. */
record Statistics(
        PooledStat requestedBytes,
        PooledStat allocatedBytes,
        PooledStat activeBytes,
        PooledStat reservedBytes,
        PooledStat inactiveSplitBytes,
        PooledStat allocations,
        PooledStat activeBlocks,
        PooledStat inactiveSplitBlocks,
        PooledStat segments,
        Stat oversizeAllocations,
        Stat oversizeSegments,
        long driverAllocations,
        long driverFrees,
        long pageMaps,
        long allocationRetries,
        long outOfMemoryErrors,
        long fullSynchronizations,
        long maxSplitSize)
        implements MemoryStats {

    record Value(long current, long peak, long added, long removed) implements Stat {}

    record Pooled(long current, long peak, long added, long removed, Stat small, Stat large) implements PooledStat {
        static Pooled of(Stat all, Stat small, Stat large) {
            return new Pooled(all.current(), all.peak(), all.added(), all.removed(), small, large);
        }
    }
}
