package io.accelport.allocator.internal.cache;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.spi.DeviceId;
import java.util.ArrayList;
import java.util.List;

/** Explains a request that did not fit, and suggests only what could help on this device with these settings. */
record OutOfMemoryReport(
        DeviceId device, long requestedBytes, long limitBytes, long freeBytes, MemoryStats stats, String message)
        implements OutOfMemoryEvent {

    /** The caller holds no lock. */
    static OutOfMemoryReport of(DeviceState state, Request request, boolean routing) {
        SizeRules rules = request.rules();
        DeviceId id = state.driver.device();
        long total = state.driver.totalBytes();
        long free = state.driver.freeBytes();
        long limit = Math.min(total, rules.limit);
        MemoryStats stats = state.ledger.stats(rules.maxSplitSize);
        long reserved = stats.reservedBytes().current();
        long inUse = stats.activeBytes().current();
        long cached = reserved - inUse;
        long split = stats.inactiveSplitBytes().current();
        long inPrivatePools = 0;
        for (BlockPool pool : state.pools(pool -> pool.owner != null && pool.owner != request.owner())) {
            inPrivatePools += pool.home.compute(
                    () -> pool.freeBlocks(0).stream().mapToLong(Block::size).sum());
        }

        List<String> lines = new ArrayList<>();
        lines.add(id + " is out of memory: asked for " + format(request.requested()) + ", and the driver has "
                + format(free) + " free of " + format(total) + ".");
        lines.add("This process holds " + format(reserved) + ": " + format(inUse) + " in use and " + format(cached)
                + " cached, of which the largest block is " + format(state.largestFreeBlock()) + ".");
        if (split > 0) {
            lines.add(format(split) + " of the cache is stuck in split segments, which are partly in use.");
        }
        if (inPrivatePools > 0) {
            lines.add(format(inPrivatePools) + " of the cache belongs to private pools.");
        }
        if (rules.budget == rules.limit && rules.budget != CacheSettings.NO_LIMIT) {
            lines.add("The budget limits this process to " + format(limit) + ".");
        } else if (rules.fraction < 1) {
            lines.add("The memory fraction " + rules.fraction + " limits this process to " + format(limit) + ".");
        }
        if (routing) {
            lines.add("The cache was not emptied, because allocations are being sent to a private pool.");
        }
        long inOtherStreams = bytesKeptByOtherStreams(state, request);
        long stranded = cached - inPrivatePools;
        if (request.size() > total) {
            lines.add("The request is larger than the device.");
        } else if (request.isAboveLargestAllocation()) {
            lines.add("The request is above the driver's largest allocation, which is "
                    + format(state.driver.maxAllocationBytes()) + ". Split it into several buffers.");
        } else if (!routing && inOtherStreams > 0) {
            lines.add(format(inOtherStreams) + " of the cache belongs to other streams, and would serve this request"
                    + suggest(rules.settings, "backend:shared") + ".");
        } else if (!routing
                && request.rules().caching
                && stranded > 0
                && stranded + Math.min(free, limit - reserved) >= request.size()) {
            lines.add("The cache is fragmented" + remedy(state.driver, request) + ".");
        }
        return new OutOfMemoryReport(id, request.requested(), limit, free, stats, String.join("\n", lines));
    }

    /** Returns the free bytes in other streams' pools for this size, or 0 if the request fits none of their blocks. */
    private static long bytesKeptByOtherStreams(DeviceState state, Request request) {
        SizeRules rules = request.rules();
        if (rules.shares || !rules.caching || request.owner() != null) {
            return 0;
        }
        PoolKind kind = PoolKind.of(rules.isSmall(request.size()));
        long bytes = 0;
        boolean fits = false;
        for (BlockPool pool : state.pools(pool ->
                pool.owner == null && pool.kind == kind && pool.home != request.stream() && pool.home.shared == null)) {
            fits |= pool.home.compute(() -> pool.bestFit(request.size(), rules) != null);
            bytes += pool.home.compute(
                    () -> pool.freeBlocks(0).stream().mapToLong(Block::size).sum());
        }
        return fits ? bytes : 0;
    }

    private static String remedy(MemoryDriver driver, Request request) {
        CacheSettings settings = request.rules().settings;
        PageDriver pages = request.source() == null ? SizeRules.usablePages(driver) : null;
        if (pages == null) {
            boolean unlimited = settings.maxSplitSize() == CacheSettings.NO_LIMIT;
            // Blocks like this one are kept whole by any limit that they reach.
            long limit = Long.highestOneBit(request.size());
            return unlimited && limit > settings.largeSegmentSize()
                    ? suggest(settings, "max_split_size_mb:" + (limit >> 20))
                    : "";
        }
        if (request.rules().pages == null) {
            return suggest(settings, "expandable_segments:True");
        }
        boolean couldStitch = pages.mapsPageTwice()
                && request.owner() == null
                && settings.strategy() != CacheSettings.Strategy.STITCHED;
        return couldStitch ? suggest(settings, "backend:stitched") : "";
    }

    /** One source of settings wins whole, so where one is in use the variable would replace it or be ignored. */
    private static String suggest(CacheSettings current, String setting) {
        return current.equals(CacheSettings.DEFAULTS)
                ? "; try ACCELPORT_ALLOC_CONF=" + setting
                : "; try adding " + setting + " to the allocator's settings";
    }
}
