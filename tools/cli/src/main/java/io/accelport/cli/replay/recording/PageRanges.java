package io.accelport.cli.replay.recording;

import io.accelport.cli.replay.recording.Entry.Action;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Works out the address ranges of expandable segments, which a snapshot does not state: it shows only the pages that
 * were mapped. A range serves the small or the large blocks of one stream, and lasts while it has a page.
 */
public final class PageRanges {
    /** Stands for the unmapped rest of a range, where nothing above bounds it. */
    private static final long LONGEST_TAIL = 1L << 40;

    private static final int MOST_PER_POOL = 64;

    /**
     * A range.
     *
     * @param firstEntry the position in the history at which it was reserved, or -1 if that was earlier
     * @param lastEntry the position at which its last page was unmapped, or -1 if none was
     */
    public record Range(long address, long size, long stream, boolean small, int firstEntry, int lastEntry) {}

    private record Pool(long stream, boolean small) {}

    private static final class Extent {
        final Pool pool;
        final int firstEntry;
        long low = Long.MAX_VALUE;
        long high;
        long mapped;
        int lastEntry = -1;

        Extent(Pool pool, int firstEntry) {
            this.pool = pool;
            this.firstEntry = firstEntry;
        }

        /**
         * Pages are mapped at the start of a gap, so pages past the highest so far begin another range. Where a range
         * that is older than the history starts is unknown, and all of a pool's opening pages are taken to be in one.
         */
        boolean admits(long address, int entry) {
            return entry < 0 || (address <= high && (address >= low || firstEntry < 0));
        }
    }

    private final Map<Pool, List<Extent>> current = new HashMap<>();
    private final List<Extent> extents = new ArrayList<>();
    private final NavigableSet<Long> starts = new TreeSet<>();

    private PageRanges() {}

    public static List<Range> of(Recording recording) {
        PageRanges ranges = new PageRanges();
        for (RecordedSegment segment : recording.opening()) {
            if (segment.expandable()) {
                ranges.map(new Pool(segment.stream(), segment.small()), segment.address(), segment.size(), -1);
            } else {
                ranges.starts.add(segment.address());
            }
        }
        List<Entry> history = recording.history();
        long largePage = recording.settings().largeSegmentSize();
        for (int i = 0; i < history.size(); i++) {
            Entry entry = history.get(i);
            if (entry.action() == Action.SEGMENT_MAP) {
                // A small request never maps more than one page, and a large page is over 10 MiB.
                boolean small = entry.size() == RecordedSegment.SMALL_SEGMENT;
                ranges.map(new Pool(entry.stream(), small), entry.address(), entry.size(), i);
            } else if (entry.action() == Action.SEGMENT_UNMAP) {
                ranges.unmap(entry, i);
            } else if (entry.action() == Action.SEGMENT_ALLOC) {
                ranges.starts.add(entry.address());
            }
        }
        ranges.extents.forEach(extent -> ranges.starts.add(extent.low));
        return ranges.extents.stream()
                .map(extent -> ranges.withTail(extent, largePage))
                .toList();
    }

    private void map(Pool pool, long address, long size, int entry) {
        List<Extent> live = current.computeIfAbsent(pool, unused -> new ArrayList<>());
        Extent extent = live.stream()
                .filter(candidate -> candidate.admits(address, entry))
                .min(Comparator.comparingLong(candidate -> Math.max(0, candidate.low - address)))
                .orElse(null);
        if (extent == null) {
            if (live.size() == MOST_PER_POOL) {
                throw new BadArgumentException("One stream has over " + MOST_PER_POOL + " expandable segments.");
            }
            extent = new Extent(pool, entry);
            live.add(extent);
            extents.add(extent);
        }
        extent.low = Math.min(extent.low, address);
        extent.high = Math.max(extent.high, address + size);
        extent.mapped += size;
    }

    private void unmap(Entry entry, int index) {
        for (boolean small : new boolean[] {true, false}) {
            List<Extent> live = current.getOrDefault(new Pool(entry.stream(), small), new ArrayList<>());
            for (Extent extent : live) {
                if (entry.address() >= extent.low && entry.address() < extent.high) {
                    extent.mapped -= entry.size();
                    extent.lastEntry = extent.mapped <= 0 ? index : -1;
                }
            }
            live.removeIf(extent -> extent.mapped <= 0);
        }
    }

    private Range withTail(Extent extent, long largePage) {
        Long above = starts.ceiling(extent.high);
        long end = Math.min(above == null ? Long.MAX_VALUE : above, extent.high + LONGEST_TAIL);
        long page = extent.pool.small() ? RecordedSegment.SMALL_SEGMENT : largePage;
        long size = (end - extent.low) / page * page;
        return new Range(
                extent.low, size, extent.pool.stream(), extent.pool.small(), extent.firstEntry, extent.lastEntry);
    }
}
