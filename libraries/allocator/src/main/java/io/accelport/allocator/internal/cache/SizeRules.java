package io.accelport.allocator.internal.cache;

import org.jspecify.annotations.Nullable;

/** What the settings and the device together say about sizes. Immutable, and replaced whole when a setting changes. */
final class SizeRules {
    static final long MIB = 1L << 20;
    static final long SMALLEST_BLOCK = 512;
    static final long LARGEST_SMALL_BLOCK = MIB;
    static final long SMALL_SEGMENT = 2 * MIB;
    /** Below this, large blocks share a segment of the configured size. */
    static final long OWN_SEGMENT_FROM = 10 * MIB;
    /** Far beyond any device, and far enough below overflow for every sum of sizes. */
    static final long LARGEST_REQUEST = 1L << 60;

    final CacheSettings settings;
    final boolean caching;
    final double fraction;
    final long budget;

    /** The most that may be reserved: the lower of what the fraction and the budget allow. */
    final long limit;

    final long maxSplitSize;
    final long maxNonSplitRounding;
    final boolean collectsGarbage;

    /** The default pools are stitched. On a device that cannot do that, they are expandable if they can be. */
    final boolean stitches;

    /** Requests outside private pools go to the {@link SharedPool}. */
    final boolean shares;

    /** The device's virtual memory, if new memory is to be mapped page by page. */
    final @Nullable PageDriver pages;

    private final MemoryDriver driver;
    private final Paging paging;
    private final long unit;
    private final int padding;
    private final long @Nullable [] divisions;

    /** What the settings want of the device's virtual memory and it can do. Finding that out calls the driver. */
    private record Paging(@Nullable PageDriver pages, boolean stitches) {
        static Paging of(MemoryDriver driver, CacheSettings settings) {
            boolean wantsStitches = settings.strategy() == CacheSettings.Strategy.STITCHED;
            PageDriver pages = (wantsStitches || settings.expandableSegments()) ? usablePages(driver) : null;
            return new Paging(pages, wantsStitches && pages != null && pages.mapsPageTwice());
        }
    }

    SizeRules(MemoryDriver driver, CacheSettings settings) {
        this(driver, settings, Paging.of(driver, settings), settings.memoryFraction(), CacheSettings.NO_LIMIT, true);
    }

    private SizeRules(
            MemoryDriver driver, CacheSettings settings, Paging paging, double fraction, long budget, boolean caching) {
        this.paging = paging;
        this.driver = driver;
        this.settings = settings;
        this.caching = caching;
        this.fraction = fraction;
        this.budget = budget;
        this.limit = fraction < 1 ? Math.min(budget, (long) (fraction * (double) driver.totalBytes())) : budget;
        this.pages = paging.pages();
        this.stitches = paging.stitches() && caching;
        this.shares = stitches || (caching && settings.strategy() == CacheSettings.Strategy.SHARED);
        this.maxSplitSize = stitches ? CacheSettings.NO_LIMIT : settings.maxSplitSize();
        this.maxNonSplitRounding = settings.maxNonSplitRounding();
        this.collectsGarbage = limit != CacheSettings.NO_LIMIT && settings.garbageCollectionThreshold() > 0;

        this.unit = Math.max(SMALLEST_BLOCK, driver.alignment());
        this.padding = driver.padding();
        long[] counts =
                settings.roundUpDivisions().stream().mapToLong(Long::longValue).toArray();
        this.divisions = settings.roundUpDivisions().stream().anyMatch(count -> count > 1) ? counts : null;
    }

    /** Keeps the fraction in force, unless the new settings change theirs. */
    SizeRules with(CacheSettings next) {
        boolean sameFraction = Double.compare(next.memoryFraction(), settings.memoryFraction()) == 0;
        return new SizeRules(
                driver,
                next,
                Paging.of(driver, next),
                sameFraction ? fraction : next.memoryFraction(),
                budget,
                caching);
    }

    SizeRules withFraction(double next) {
        return new SizeRules(driver, settings, paging, next, budget, caching);
    }

    SizeRules withBudget(long next) {
        return new SizeRules(driver, settings, paging, fraction, next, caching);
    }

    SizeRules withCaching(boolean next) {
        return new SizeRules(driver, settings, paging, fraction, budget, next);
    }

    /** Returns the device's virtual memory, unless it has none or its ranges would not keep the device's alignment. */
    static @Nullable PageDriver usablePages(MemoryDriver driver) {
        PageDriver pages = driver.pages();
        return pages != null && pages.granularity() >= driver.alignment() ? pages : null;
    }

    static long roundUp(long value, long multiple) {
        return (value + multiple - 1) / multiple * multiple;
    }

    long blockSize(long requested) {
        long bytes = requested + padding;
        if (divisions != null) {
            long power = Long.highestOneBit(bytes);
            int slot = Math.max(0, Math.min(Long.numberOfTrailingZeros(power) - 20, divisions.length - 1));
            long count = divisions[slot];
            if (count > 1 && (bytes - 1) / SMALLEST_BLOCK >= count) {
                long step = power >>> Long.numberOfTrailingZeros(count);
                bytes = (bytes + step - 1) & -step;
            }
        }
        return (bytes + unit - 1) & -unit;
    }

    /** Tells whether the split limit lets a free block that is large enough serve a request. */
    boolean mayServe(long freeSize, long size) {
        return freeSize < maxSplitSize || (size >= maxSplitSize && freeSize - size < maxNonSplitRounding);
    }

    /** Once expandable segments are off, a caller may rely on getting plain memory, to share it for one. */
    boolean accepts(Segment segment) {
        return pages != null || segment.isPlain();
    }

    boolean isSmall(long blockSize) {
        return blockSize <= LARGEST_SMALL_BLOCK;
    }

    long segmentSize(long blockSize) {
        long large = blockSize < OWN_SEGMENT_FROM ? largeSegmentSize() : roundUp(blockSize, SMALL_SEGMENT);
        long usual = isSmall(blockSize) ? SMALL_SEGMENT : large;
        return Math.max(blockSize, Math.min(usual, driver.maxAllocationBytes() & -unit));
    }

    long pageSize(PageDriver virtualMemory, PoolKind kind) {
        return roundUp(kind == PoolKind.LARGE ? largeSegmentSize() : SMALL_SEGMENT, virtualMemory.granularity());
    }

    private long largeSegmentSize() {
        return roundUp(Math.min(settings.largeSegmentSize(), LARGEST_REQUEST), unit);
    }
}
