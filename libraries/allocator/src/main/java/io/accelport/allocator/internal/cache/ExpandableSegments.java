package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Segments that are a reserved range of addresses, in which pages are mapped as they are needed.
 *
 * <p>The caller holds the device's lock and no stream's. Only such a caller changes a gap, so one stays as it is while
 * pages are mapped; the free blocks beside it may meanwhile be taken. Unmapping lets go of the lock.
 */
final class ExpandableSegments {
    final PageMapper mapper;

    private final DeviceState device;

    ExpandableSegments(DeviceState device) {
        this.device = device;
        this.mapper = new PageMapper(device);
    }

    /** Serves a request from the lowest place with room for it, and maps only what is missing there. */
    Block allocate(Request request, BlockPool pool, PageDriver driver) {
        record Place(@Nullable Block taken, Block gap, long missing) {}
        long size = request.size();
        Block block = null;
        while (block == null) {
            Place place = pool.home.compute(() -> {
                Block gap = lowestGapWithRoom(pool, size);
                if (gap == null) {
                    return null;
                }
                // Best fit may have refused the block before the gap, or been tried before that became free.
                long missing = size - freeBefore(gap);
                return new Place(
                        missing <= 0 ? request.takeFrom(Objects.requireNonNull(gap.previous())) : null, gap, missing);
            });
            if (place == null) {
                reserveRange(request, pool, driver);
            } else if (place.taken() != null) {
                block = place.taken();
            } else {
                block = map(
                        place.gap(),
                        place.gap().address,
                        place.missing(),
                        request.framesOrNone(),
                        free -> free.size >= size ? request.takeFrom(free) : null);
            }
        }
        return block;
    }

    private static @Nullable Block lowestGapWithRoom(BlockPool pool, long size) {
        for (Block gap : pool.gaps.values()) {
            long room = freeBefore(gap);
            for (Block block = gap; block != null && isAvailable(block); block = block.next()) {
                room += block.size;
                if (room >= size) {
                    return gap;
                }
            }
        }
        return null;
    }

    /** The caller holds the stream's lock. */
    static long freeBefore(Block block) {
        Block before = block.previous();
        return before != null && before.state == Block.FREE ? before.size : 0;
    }

    private static boolean isAvailable(Block block) {
        return block.state == Block.FREE || block.state == Block.UNMAPPED;
    }

    /** An alias may span ranges, so those of a stitched pool keep one page size whatever the driver says later. */
    static long pageSize(Request request, BlockPool pool, PageDriver driver) {
        return (pool.stitches == null || pool.segments.isEmpty())
                ? request.rules().pageSize(driver, pool.kind)
                : pool.segments.iterator().next().table().pageSize;
    }

    /** Returns the one gap of a new range. */
    Block reserveRange(Request request, BlockPool pool, PageDriver driver) {
        long total = Math.min(device.driver.totalBytes(), SizeRules.LARGEST_REQUEST);
        PageTable table = new PageTable(driver, pageSize(request, pool, driver));
        long size = SizeRules.roundUp(total + total / 8, table.pageSize);
        Segment range = new Segment(pool, driver.reserve(size), size, table, request.framesOrNone());
        return pool.home.compute(() -> pool.adopt(range));
    }

    /** Maps pages for so many bytes of a gap, or up to its end. */
    void map(Block gap, long start, long bytes, List<StackTraceElement> frames) {
        map(gap, start, bytes, frames, free -> null);
    }

    /** Also lets a function take from the free block that covers the new pages, before any other thread can. */
    private @Nullable Block map(
            Block gap, long start, long bytes, List<StackTraceElement> frames, Function<Block, @Nullable Block> take) {
        BlockPool pool = gap.pool;
        Failures failures = new Failures();
        long mapped = mapper.mapNew(gap.segment, start, Math.min(bytes, gap.end() - start), failures);
        Block taken = null;
        if (mapped > 0) {
            device.ledger.driver.count(DriverCounts.Count.ALLOCATIONS);
            taken = pool.home.compute(() -> {
                device.journal.record(Action.SEGMENT_MAP, start, mapped, pool, frames);
                Block free = pool.markMapped(gap, start, mapped);
                return failures.isEmpty() ? take.apply(free) : null;
            });
        }
        failures.throwIfAny();
        return taken;
    }

    /** Gives back every whole page inside a free block, and then each range that this has emptied. */
    void shrink(BlockPool pool, Failures failures) {
        if (!pool.hasHadRanges()) {
            return;
        }
        record Claim(List<Block> runs, Consumer<Block> putBack) {}
        StitchedPool stitches = pool.stitches;
        SharedPool shared = pool.home.shared;
        Claim claim = pool.home.compute(() -> {
            if (stitches != null) {
                stitches.wake(Long.MAX_VALUE);
            }
            StreamCache user = shared == null ? null : shared.soleUserOf(pool);
            return new Claim(claimWholePages(pool), shared == null ? pool::release : run -> shared.takeBack(run, user));
        });
        // Only after the claim, since until then another alias over those pages could become idle.
        if (stitches != null && !stitches.aliases.dropIdle(mapper, failures)) {
            pool.home.locked(() -> claim.runs().forEach(claim.putBack()));
            return;
        }
        for (Block run : claim.runs()) {
            Segment range = run.segment;
            unmap(run, claim.putBack(), failures);
            unreserveIfEmpty(range, failures);
        }
    }

    private static List<Block> claimWholePages(BlockPool pool) {
        List<Block> runs = new ArrayList<>();
        for (Block block : pool.freeBlocks(SizeRules.SMALL_SEGMENT)) {
            Segment range = block.segment;
            if (!range.isPlain()) {
                long start = range.nextPageBoundary(block.address);
                long end = range.pageStart(block.end());
                if (end > start) {
                    runs.add(pool.claimAt(block, start, end - start));
                }
            }
        }
        return runs;
    }

    /** Gives back the pages of a claimed block. Those that the driver refuses become free again. */
    void unmap(Block run, Consumer<Block> putBack, Failures failures) {
        BlockPool pool = run.pool;
        Segment range = run.segment;
        long start = run.address;
        long done = mapper.unmapAndDestroy(range, start, run.size, failures);
        pool.home.locked(() -> {
            if (done == run.size) {
                pool.markUnmapped(run);
            } else {
                if (done > 0) {
                    pool.markUnmapped(pool.cutFront(run, done));
                }
                putBack.accept(run);
            }
            if (done > 0) {
                device.ledger.driver.count(DriverCounts.Count.FREES);
                device.journal.record(Action.SEGMENT_UNMAP, start, done, pool, range.frames);
            }
        });
    }

    /** Gives up the ranges with no page, such as one reserved for a request that then did not fit. */
    void dropEmptyRanges(BlockPool pool, Failures failures) {
        if (pool.hasHadRanges()) {
            List.copyOf(pool.segments).forEach(segment -> unreserveIfEmpty(segment, failures));
        }
    }

    private static void unreserveIfEmpty(Segment segment, Failures failures) {
        PageTable table = segment.pages;
        if (table != null
                && !segment.isReleased()
                && table.handles.isEmpty()
                && failures.attempt(() -> table.driver.unreserve(segment.address, segment.size))) {
            segment.pool.home.locked(() -> segment.pool.abandon(segment));
        }
    }
}
