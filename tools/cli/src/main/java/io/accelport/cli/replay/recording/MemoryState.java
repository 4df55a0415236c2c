package io.accelport.cli.replay.recording;

import static java.util.Comparator.comparingLong;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemorySnapshot.BlockState;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.page.Site;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** A recorded device's memory at one instant, with the code that allocated each block where that is known. */
public record MemoryState(List<MemorySnapshot.Segment> segments) {
    /** The blocks in use that one place in the code allocated. The site is empty for those without a stack. */
    public record SiteTotal(String site, long bytes, long blocks) {}

    private record Segment(
            long address,
            long totalSize,
            long stream,
            boolean isSmall,
            boolean isExpandable,
            PoolId pool,
            List<MemorySnapshot.Block> blocks,
            List<StackTraceElement> frames)
            implements MemorySnapshot.Segment {}

    private record Block(long address, long size, long requestedSize, BlockState state, List<StackTraceElement> frames)
            implements MemorySnapshot.Block {}

    static MemoryState of(List<RecordedSegment> recorded, LongFunction<Optional<StackTraceElement>> siteAt) {
        List<MemorySnapshot.Segment> segments = new ArrayList<>();
        for (RecordedSegment segment : recorded) {
            List<MemorySnapshot.Block> blocks = new ArrayList<>();
            long next = segment.address();
            for (RecordedSegment.Block block : segment.blocks()) {
                addGap(blocks, next, block.address());
                blocks.add(new Block(
                        block.address(),
                        block.size(),
                        block.requested(),
                        block.pending() ? BlockState.ACTIVE_PENDING_FREE : BlockState.ACTIVE_ALLOCATED,
                        siteAt.apply(block.address()).stream().toList()));
                next = block.end();
            }
            addGap(blocks, next, segment.end());
            segments.add(new Segment(
                    segment.address(),
                    segment.size(),
                    segment.stream(),
                    segment.small(),
                    segment.expandable(),
                    PoolId.DEFAULT,
                    blocks,
                    List.of()));
        }
        return new MemoryState(segments);
    }

    private static void addGap(List<MemorySnapshot.Block> blocks, long from, long to) {
        if (from < to) {
            blocks.add(new Block(from, to - from, 0, BlockState.INACTIVE, List.of()));
        }
    }

    public long reserved() {
        return segments.stream().mapToLong(MemorySnapshot.Segment::totalSize).sum();
    }

    public long requested() {
        return segments.stream()
                .mapToLong(MemorySnapshot.Segment::requestedSize)
                .sum();
    }

    public long allocated() {
        return segments.stream()
                .mapToLong(MemorySnapshot.Segment::allocatedSize)
                .sum();
    }

    public long active() {
        return segments.stream().mapToLong(MemorySnapshot.Segment::activeSize).sum();
    }

    public long cached() {
        return reserved() - active();
    }

    /** Free bytes in plain segments that are partly in use, which emptying the cache cannot give back. */
    public long stuck() {
        return plainSegments()
                .filter(segment -> segment.activeSize() > 0)
                .mapToLong(segment -> segment.totalSize() - segment.activeSize())
                .sum();
    }

    public Stream<MemorySnapshot.Segment> plainSegments() {
        return segments.stream().filter(segment -> !segment.isExpandable());
    }

    public long largestFreeBlock() {
        return blocks().filter(block -> block.state() == BlockState.INACTIVE)
                .mapToLong(MemorySnapshot.Block::size)
                .max()
                .orElse(0);
    }

    /** Largest first; empty if no block has a stack. */
    public List<SiteTotal> owners() {
        Map<String, SiteTotal> totals = new LinkedHashMap<>();
        blocks().filter(block -> block.state() != BlockState.INACTIVE).forEach(block -> {
            String site = Site.of(block);
            totals.merge(
                    site,
                    new SiteTotal(site, block.size(), 1),
                    (sum, one) -> new SiteTotal(site, sum.bytes() + one.bytes(), sum.blocks() + 1));
        });
        return totals.keySet().stream().allMatch(String::isEmpty)
                ? List.of()
                : totals.values().stream()
                        .sorted(comparingLong(SiteTotal::bytes).reversed())
                        .toList();
    }

    private Stream<MemorySnapshot.Block> blocks() {
        return segments.stream().flatMap(segment -> segment.blocks().stream());
    }
}
