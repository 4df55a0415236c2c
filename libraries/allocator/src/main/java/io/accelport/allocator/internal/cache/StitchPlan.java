package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.List;

/**
 * The parts of holes that would make up one block. Every joint between two parts is a page boundary on both sides; only
 * the start of the first part and the end of the last may lie inside a page. It holds while the stream's lock does.
 *
 * @param shortfall the bytes for which no hole was left
 */
record StitchPlan(List<Part> parts, long shortfall) {
    record Part(Block hole, long address, long size) {}

    /** Takes the largest holes first, which makes for few parts, and ends in the smallest that is enough. */
    static StitchPlan of(List<Block> holes, long size) {
        List<Part> parts = new ArrayList<>();
        long left = size;
        while (left > 0 && !holes.isEmpty()) {
            Block hole = holes.remove(holes.size() - 1);
            long start = parts.isEmpty() ? hole.address : firstBoundary(hole);
            if (hole.end() - start >= left) {
                Block last = parts.isEmpty() ? hole : smallestThatEnds(holes, left, hole);
                parts.add(new Part(last, last == hole ? start : firstBoundary(last), left));
                return new StitchPlan(parts, 0);
            }
            long bytes = hole.segment.pageStart(hole.end()) - start;
            if (bytes > 0) {
                parts.add(new Part(hole, start, bytes));
                left -= bytes;
            }
        }
        return new StitchPlan(parts, left);
    }

    /** Takes the parts out of the free set. */
    List<Block> claim(SharedPool shared) {
        List<Block> claimed = new ArrayList<>();
        parts.forEach(part -> claimed.add(shared.claimAt(part.hole(), part.address(), part.size())));
        return claimed;
    }

    private static Block smallestThatEnds(List<Block> holes, long bytes, Block otherwise) {
        for (Block hole : holes) {
            if (hole.end() - firstBoundary(hole) >= bytes) {
                return hole;
            }
        }
        return otherwise;
    }

    private static long firstBoundary(Block hole) {
        return hole.segment.nextPageBoundary(hole.address);
    }
}
