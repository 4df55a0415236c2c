package io.accelport.allocator;

/** One device's allocator statistics at one instant. Each names its key in PyTorch's {@code memory_stats()}. */
public interface MemoryStats {
    /** Returns the unrounded bytes asked for, with blocks that still wait for a stream: {@code requested_bytes}. */
    PooledStat requestedBytes();

    /** Returns the size of the blocks handed out and not yet freed: {@code allocated_bytes}. */
    PooledStat allocatedBytes();

    /** Returns the allocated bytes plus the freed blocks that cannot be reused yet: {@code active_bytes}. */
    PooledStat activeBytes();

    /** Returns the bytes held from the driver: {@code reserved_bytes}. */
    PooledStat reservedBytes();

    /** Returns the free bytes in plain segments that are partly in use: {@code inactive_split_bytes}. */
    PooledStat inactiveSplitBytes();

    /** Returns the number of blocks behind {@link #allocatedBytes}: {@code allocation}. */
    PooledStat allocations();

    /** Returns the number of blocks behind {@link #activeBytes}: {@code active}. */
    PooledStat activeBlocks();

    /** Returns the number of blocks behind {@link #inactiveSplitBytes}: {@code inactive_split}. */
    PooledStat inactiveSplitBlocks();

    /** Returns the number of live driver allocations, without ranges of mapped pages: {@code segment}. */
    PooledStat segments();

    /** Returns the number of allocations of at least {@link #maxSplitSize}: {@code oversize_allocations}. */
    Stat oversizeAllocations();

    /** Returns the number of segments of at least {@link #maxSplitSize}: {@code oversize_segments}. */
    Stat oversizeSegments();

    /** Returns how many segments were allocated and runs of pages mapped: {@code num_device_alloc}. */
    long driverAllocations();

    /** Returns how many segments were freed and runs of pages unmapped: {@code num_device_free}. */
    long driverFrees();

    /** Returns how many single pages were mapped, at their first address or at another. PyTorch has no such count. */
    long pageMaps();

    /** Returns how often a request emptied the cache and tried again: {@code num_alloc_retries}. */
    long allocationRetries();

    /** Returns how many requests failed for lack of memory: {@code num_ooms}. */
    long outOfMemoryErrors();

    /** Returns how often the allocator waited for all pending frees: {@code num_sync_all_streams}. */
    long fullSynchronizations();

    /** Returns the size from which blocks are not split, or {@link Long#MAX_VALUE}: {@code max_split_size}. */
    long maxSplitSize();

    /** A quantity that goes up and down. */
    interface Stat {
        /** Returns its value now. */
        long current();

        /** Returns its highest value since the peaks were reset. */
        long peak();

        /** Returns the sum of its increases since the totals were reset: PyTorch's {@code allocated}. */
        long added();

        /** Returns the sum of its decreases since the totals were reset: PyTorch's {@code freed}. */
        long removed();
    }

    /** A quantity over all blocks, which is also kept for the small and the large ones apart. */
    interface PooledStat extends Stat {
        /** Returns the part for requests of up to 1 MiB. */
        Stat small();

        /** Returns the part for larger requests. */
        Stat large();
    }
}
