package io.accelport.allocator.cache;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves a request that fits no hole of a {@link StitchedPool}, with as few new pages as it can. The caller holds the
 * device's lock and the stream's.
 */
final class Stitcher {
    /** An alias costs a driver call for each page, which is not worth saving less than this part of the request. */
    private static final int LEAST_SAVING = 128;

    private final PlainSegments plain;
    private final ExpandableSegments expandable;

    Stitcher(PlainSegments plain, ExpandableSegments expandable) {
        this.plain = plain;
        this.expandable = expandable;
    }

    /** Returns null if the memory fraction leaves no room for the missing pages. */
    @Nullable
    Block serve(Request request, PageDriver driver) {
        BlockPool pool = request.pool();
        StitchedPool stitches = Objects.requireNonNull(pool.stitches);
        long size = request.size();
        long pageSize = ExpandableSegments.pageSize(request, driver);
        while (true) {
            Block free = pool.bestFit(size, request.rules());
            if (free != null) {
                return request.takeFrom(free);
            }
            StitchPlan plan = StitchPlan.of(pool, size, pageSize);
            long toStitch = SizeRules.roundUp(plan.shortfall(), pageSize);
            long toExtend = SizeRules.roundUp(size - stitches.freeAtFrontier(), pageSize);
            long missing = toExtend - toStitch <= size / LEAST_SAVING ? toExtend : toStitch;
            if (missing == 0) {
                Block block = stitches.stitch(plan, aliasFor(plan, pool, stitches.aliases));
                pool.handOut(block, request.requested(), request.rules(), request.frames());
                return block;
            }
            if (!addPages(request, driver, missing - stitches.wake(missing))) {
                return null;
            }
        }
    }

    private AliasCache.Alias aliasFor(StitchPlan plan, BlockPool pool, AliasCache aliases) {
        AliasCache.Alias cached = aliases.find(plan);
        if (cached != null) {
            return cached;
        }
        long poolPages = pool.segments.stream()
                .mapToLong(range -> Objects.requireNonNull(range.pages).handles.size())
                .sum();
        return aliases.create(plan, poolPages, expandable);
    }

    private boolean addPages(Request request, PageDriver driver, long bytes) {
        if (bytes > 0 && !plain.fitsUnderLimit(bytes, request.rules())) {
            return false;
        }
        BlockPool pool = request.pool();
        for (long left = bytes; left > 0; ) {
            Block gap = pool.gaps.isEmpty()
                    ? expandable.reserveRange(request, driver)
                    : pool.gaps.firstEntry().getValue();
            long step = Math.min(left, gap.size);
            expandable.map(gap, step, request.framesOrNone());
            left -= step;
        }
        return true;
    }
}
