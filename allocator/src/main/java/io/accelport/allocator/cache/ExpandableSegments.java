package io.accelport.allocator.cache;

import io.accelport.allocator.HistoryEntry.Action;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Segments that are a reserved range of addresses, in which pages are mapped as they are needed. The caller holds the
 * device's lock, and the lock of the pool's stream except where noted.
 */
final class ExpandableSegments {
    /** A page that is mapped nowhere and that the driver failed to destroy. It still counts as reserved. */
    private record Orphan(BlockPool pool, PageTable table, long page) {}

    private final DeviceState device;
    private final Set<Integer> peers = new LinkedHashSet<>();
    private final List<Orphan> orphans = new ArrayList<>();

    ExpandableSegments(DeviceState device) {
        this.device = device;
    }

    /** Maps what is missing at the lowest place with room for the request, and returns the free block there. */
    Block grow(Request request, PageDriver driver) {
        long size = request.size();
        Block block = findRoom(request, driver);
        if (block.state == Block.UNMAPPED) {
            block = map(block, size, request.framesOrNone());
        }
        while (block.size < size) {
            block = map(Objects.requireNonNull(block.next), size - block.size, request.framesOrNone());
        }
        return block;
    }

    private Block findRoom(Request request, PageDriver driver) {
        for (Block gap : request.pool().gaps.values()) {
            Block start = gap.previous != null && gap.previous.state == Block.FREE ? gap.previous : gap;
            long room = 0;
            for (Block block = start; block != null && isAvailable(block); block = block.next) {
                room += block.size;
                if (room >= request.size()) {
                    return start;
                }
            }
        }
        return reserveRange(request, driver);
    }

    private static boolean isAvailable(Block block) {
        return block.state == Block.FREE || block.state == Block.UNMAPPED;
    }

    /** An alias may span ranges, so those of a stitched pool keep one page size whatever the driver says later. */
    static long pageSize(Request request, PageDriver driver) {
        BlockPool pool = request.pool();
        return (pool.stitches == null || pool.segments.isEmpty())
                ? request.rules().pageSize(driver, pool.kind)
                : Objects.requireNonNull(pool.segments.iterator().next().pages).pageSize;
    }

    /** Returns the one gap of a new range. */
    Block reserveRange(Request request, PageDriver driver) {
        BlockPool pool = request.pool();
        long total = Math.min(device.driver.totalBytes(), SizeRules.LARGEST_REQUEST);

        long pageSize = pageSize(request, driver);
        long size = SizeRules.roundUp(total + total / 8, pageSize);
        PageTable table = new PageTable(driver, pageSize);
        return pool.adopt(new Segment(pool, driver.reserve(size), size, table, request.framesOrNone()));
    }

    /**
     * Maps new pages for the first bytes of a gap, and returns the free block that covers them. If they do not all fit,
     * none is kept; after any other failure, those already mapped stay as free memory.
     */
    Block map(Block gap, long bytes, List<StackTraceElement> frames) {
        return map(gap, gap.address, bytes, frames);
    }

    Block map(Block gap, long start, long bytes, List<StackTraceElement> frames) {
        BlockPool pool = gap.pool;
        PageTable table = Objects.requireNonNull(gap.segment.pages);

        long count = SizeRules.roundUp(Math.min(bytes, gap.end() - start), table.pageSize) / table.pageSize;
        List<Long> pages = new ArrayList<>();
        Failures failures = new Failures();
        failures.attempt(() -> {
            while (pages.size() < count) {
                pages.add(table.driver.createPage(table.pageSize));
            }
            for (int i = 0; i < count; i++) {
                mapPage(table, start + i * table.pageSize, pages.get(i));
            }
        });
        long mapped = 0;
        for (int i = 0; i < pages.size(); i++) {
            if (table.handles.containsKey(start + i * table.pageSize)) {
                mapped += table.pageSize;
            } else {
                destroy(new Orphan(pool, table, pages.get(i)), failures);
            }
        }
        Block free = gap;
        if (mapped > 0) {
            device.ledger.driver.changeReserved(pool, mapped);
            device.ledger.driver.count(DriverCounts.Count.ALLOCATIONS);
            device.journal.record(Action.SEGMENT_MAP, start, mapped, pool, frames);
            free = pool.markMapped(gap, start, mapped);
        }
        failures.throwIfAny();
        return free;
    }

    /** Maps a page and opens it to the peers. Whatever happens, the table says whether it is mapped. */
    void mapPage(PageTable table, long address, long page) {
        table.driver.map(address, table.pageSize, page);
        table.handles.put(address, page);
        device.ledger.driver.count(DriverCounts.Count.PAGE_MAPS);
        Failures failures = new Failures();
        if (!failures.attempt(() -> peers.forEach(peer -> table.driver.grantAccess(address, table.pageSize, peer)))) {
            failures.attempt(() -> unmapPage(table, address));
        }
        failures.throwIfAny();
    }

    static void unmapPage(PageTable table, long address) {
        table.driver.unmap(address, table.pageSize);
        table.handles.remove(address);
    }

    /** Gives back every whole page inside a free block, and then each range that this has emptied. */
    void shrink(BlockPool pool, Failures failures) {
        if (pool.stitches != null) {
            pool.stitches.wake(Long.MAX_VALUE);
            if (!pool.stitches.aliases.dropIdle(failures)) {
                return;
            }
        }
        for (Block block : pool.freeBlocks(SizeRules.SMALL_SEGMENT)) {
            Segment segment = block.segment;
            if (!segment.isPlain() && unmap(block, block.address, block.end(), failures)) {
                unreserveIfEmpty(segment, failures);
            }
        }
    }

    /** Gives up the ranges with no page, such as one reserved for a request that then did not fit. */
    void dropEmptyRanges(BlockPool pool, Failures failures) {
        List.copyOf(pool.segments).forEach(segment -> unreserveIfEmpty(segment, failures));
    }

    /** Gives back the whole pages in a stretch of a free block, and tells whether there were any. */
    boolean unmap(Block block, long from, long to, Failures failures) {
        BlockPool pool = block.pool;
        Segment segment = block.segment;
        PageTable table = Objects.requireNonNull(segment.pages);
        long start = segment.address + SizeRules.roundUp(from - segment.address, table.pageSize);
        long end = start;
        while (end + table.pageSize <= to) {
            long address = end;
            long page = Objects.requireNonNull(table.handles.get(address));
            if (!failures.attempt(() -> unmapPage(table, address))) {
                break;
            }
            device.ledger.driver.changeReserved(pool, -table.pageSize);
            destroy(new Orphan(pool, table, page), failures);
            end += table.pageSize;
        }
        if (end > start) {
            pool.markUnmapped(pool.claimAt(block, start, end - start));
            device.ledger.driver.count(DriverCounts.Count.FREES);
            device.journal.record(Action.SEGMENT_UNMAP, start, end - start, pool, segment.frames);
        }
        return end > start;
    }

    private static void unreserveIfEmpty(Segment segment, Failures failures) {
        PageTable table = segment.pages;
        if (table != null
                && table.handles.isEmpty()
                && failures.attempt(() -> table.driver.unreserve(segment.address, segment.size))) {
            segment.pool.abandon(segment);
        }
    }

    private void destroy(Orphan orphan, Failures failures) {
        PageTable table = orphan.table();
        if (!failures.attempt(() -> table.driver.destroyPage(orphan.page(), table.pageSize))) {
            orphans.add(orphan);
            device.ledger.driver.changeReserved(orphan.pool(), table.pageSize);
        }
    }

    /** Tries again to destroy the pages that the driver failed to. Needs no stream's lock. */
    void destroyOrphans(Failures failures) {
        List<Orphan> waiting = List.copyOf(orphans);
        orphans.clear();
        for (Orphan orphan : waiting) {
            device.ledger.driver.changeReserved(orphan.pool(), -orphan.table().pageSize);
            destroy(orphan, failures);
        }
    }

    /** Opens the mapped pages, and all mapped from now on, to a peer. The caller holds no stream's lock. */
    void grantAccess(int peer) {
        if (peers.contains(peer)) {
            return;
        }
        for (BlockPool pool : device.pools(pool -> true)) {
            List<PageTable> tables =
                    new ArrayList<>(pool.stitches == null ? List.of() : pool.stitches.aliases.tables());
            pool.segments.stream()
                    .filter(segment -> segment.pages != null)
                    .forEach(segment -> tables.add(segment.pages));
            for (PageTable table : tables) {
                table.handles.keySet().forEach(address -> table.driver.grantAccess(address, table.pageSize, peer));
            }
        }
        peers.add(peer);
    }
}
