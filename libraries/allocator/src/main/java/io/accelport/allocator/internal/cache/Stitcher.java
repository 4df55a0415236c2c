package io.accelport.allocator.internal.cache;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves one request that fits no hole of a {@link StitchedPool}, with as few new pages as it can. The caller holds the
 * device's lock and no stream's.
 */
final class Stitcher {
    /** An alias costs a driver call for each page, which is not worth saving less than this part of the request. */
    private static final int LEAST_SAVING = 128;

    /** What a look at the pool comes to. */
    private sealed interface Step {}

    private record Served(Block block) implements Step {}

    private record NeedsPages(long bytes) implements Step {}

    private record NeedsAlias(List<Block> parts) implements Step {}

    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final Request request;
    private final BlockPool pool;
    private final SharedPool shared;
    private final StitchedPool stitches;
    private final PageDriver driver;
    private final long pageSize;

    Stitcher(PlainSegments plain, ExpandableSegments expandable, Request request, BlockPool pool, PageDriver driver) {
        this.plain = plain;
        this.expandable = expandable;
        this.request = request;
        this.pool = pool;
        this.shared = Objects.requireNonNull(pool.home.shared);
        this.stitches = Objects.requireNonNull(pool.stitches);
        this.driver = driver;
        this.pageSize = ExpandableSegments.pageSize(request, pool, driver);
    }

    /** Returns null if the memory fraction leaves no room for the missing pages. */
    @Nullable
    Block serve() {
        while (true) {
            Step step = pool.home.compute(this::decide);
            if (step instanceof Served served) {
                return served.block();
            } else if (step instanceof NeedsAlias needs) {
                return stitch(needs.parts());
            } else if (step instanceof NeedsPages needs && needs.bytes() > 0 && !addPages(needs.bytes())) {
                return null;
            }
        }
    }

    private Step decide() {
        long size = request.size();
        Block block = shared.take(request);
        if (block != null) {
            return new Served(block);
        }
        StitchPlan plan = StitchPlan.of(shared.holes(request, pageSize), size);
        long toStitch = SizeRules.roundUp(plan.shortfall(), pageSize);
        long toExtend = SizeRules.roundUp(size - stitches.freeAtFrontier(), pageSize);
        // Making room for an alias waits for the device.
        boolean mayStitch = request.mayWait() || stitches.aliases.hasRoom(size / pageSize + 2, poolPages());
        long missing = toExtend - toStitch <= size / LEAST_SAVING || !mayStitch ? toExtend : toStitch;
        return missing == 0 ? new NeedsAlias(plan.claim(shared)) : new NeedsPages(missing - stitches.wake(missing));
    }

    private Block stitch(List<Block> parts) {
        AliasCache.Alias alias;
        try {
            alias = stitches.aliases.over(parts, poolPages(), expandable.mapper);
        } catch (RuntimeException | Error e) {
            pool.home.locked(() -> parts.forEach(part -> shared.takeBack(part, request.stream())));
            throw e;
        }
        return pool.home.compute(() -> request.handOut(stitches.stitch(parts, alias)));
    }

    private long poolPages() {
        return pool.segments.stream()
                .mapToLong(range -> range.table().handles.size())
                .sum();
    }

    private boolean addPages(long bytes) {
        if (!plain.fitsUnderLimit(bytes, request.rules())) {
            return false;
        }
        for (long left = bytes; left > 0; ) {
            Block gap = pool.gaps.isEmpty()
                    ? expandable.reserveRange(request, pool, driver)
                    : pool.gaps.firstEntry().getValue();
            long step = Math.min(left, gap.size);
            expandable.map(gap, gap.address, step, request.framesOrNone());
            left -= step;
        }
        return true;
    }
}
