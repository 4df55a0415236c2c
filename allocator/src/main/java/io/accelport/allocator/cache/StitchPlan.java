package io.accelport.allocator.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The parts of holes that would make up one block. Every joint between two parts is a page boundary on both sides; only
 * the start of the first part and the end of the last may lie inside a page.
 *
 * @param shortfall the bytes for which no hole was left
 */
record StitchPlan(List<Part> parts, long shortfall) {
    record Part(Block hole, long address, long size) {
        PageTable table() {
            return Objects.requireNonNull(hole.segment.pages);
        }

        long firstPage() {
            return pageStart(hole, address);
        }
    }

    /** Takes the largest holes first, which makes for few parts, and ends in the smallest that is enough. */
    static StitchPlan of(BlockPool pool, long size, long pageSize) {
        List<Block> holes = pool.freeBlocks(pageSize);
        List<Part> parts = new ArrayList<>();
        long left = size;
        while (left > 0 && !holes.isEmpty()) {
            Block hole = holes.remove(holes.size() - 1);
            long start = parts.isEmpty() ? hole.address : firstBoundary(hole, pageSize);
            if (hole.end() - start >= left) {
                Block last = parts.isEmpty() ? hole : smallestThatEnds(holes, left, pageSize, hole);
                parts.add(new Part(last, last == hole ? start : firstBoundary(last, pageSize), left));
                return new StitchPlan(parts, 0);
            }
            long bytes = pageStart(hole, hole.end()) - start;
            if (bytes > 0) {
                parts.add(new Part(hole, start, bytes));
                left -= bytes;
            }
        }
        return new StitchPlan(parts, left);
    }

    /** Returns the first and the last page of each part: two plans with the same key can share an alias. */
    List<Long> key() {
        List<Long> key = new ArrayList<>();
        for (Part part : parts) {
            key.add(part.firstPage());
            key.add(pageStart(part.hole(), part.address() + part.size() - 1));
        }
        return key;
    }

    /** Returns the handles of all its pages, in order. */
    List<Long> pages() {
        List<Long> pages = new ArrayList<>();
        for (Part part : parts) {
            PageTable table = part.table();
            for (long page = part.firstPage(); page < part.address() + part.size(); page += table.pageSize) {
                pages.add(Objects.requireNonNull(table.handles.get(page)));
            }
        }
        return pages;
    }

    private static Block smallestThatEnds(List<Block> holes, long bytes, long pageSize, Block otherwise) {
        for (Block hole : holes) {
            if (hole.end() - firstBoundary(hole, pageSize) >= bytes) {
                return hole;
            }
        }
        return otherwise;
    }

    private static long firstBoundary(Block hole, long pageSize) {
        return pageStart(hole, hole.address + pageSize - 1);
    }

    private static long pageStart(Block hole, long address) {
        return address - (address - hole.segment.address) % Objects.requireNonNull(hole.segment.pages).pageSize;
    }
}
