package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.recording.RecordedSegment.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The state at the start of a history, found by undoing the history from the state at its end. So it does not matter
 * whether recording began late or its ring buffer wrapped. What cannot be undone is counted and skipped.
 */
final class Opening {
    private static final long BLOCK_UNIT = 512;

    /** The size of a block that only a free tells of: its neighbours decide it. */
    private static final long UNKNOWN_SIZE = 0;

    private final CacheSettings settings;
    private final VendorRules rules;
    private final NavigableMap<Long, RecordedSegment> segments = new TreeMap<>();
    private final NavigableMap<Long, Block> blocks = new TreeMap<>();

    /** Whether the first request served at an address was small, which tells the pool of a run of pages. */
    private final NavigableMap<Long, Boolean> servedSmall = new TreeMap<>();

    /** For a block of unknown size, the lowest address above it that was handed out while it was in use. */
    private final Map<Long, Long> followedAt = new HashMap<>();

    private final Set<Long> guessedEnds = new HashSet<>();
    private final List<RecordedSegment> laidOut = new ArrayList<>();
    private long contradictions;

    Opening(Map<Long, RecordedSegment> atEnd, List<Entry> history, CacheSettings settings, VendorRules rules) {
        this.rules = rules;
        this.settings = settings;
        for (RecordedSegment segment : atEnd.values()) {
            segments.put(segment.address(), segment);
            segment.blocks().forEach(block -> blocks.put(block.address(), block));
        }
        for (int i = history.size() - 1; i >= 0; i--) {
            if (!undo(history.get(i))) {
                contradictions++;
            }
        }
        segments.values().forEach(segment -> laidOut.add(layOut(segment)));
        contradictions += blocks.size()
                - laidOut.stream().mapToLong(s -> s.blocks().size()).sum();
    }

    /** In address order. */
    List<RecordedSegment> segments() {
        return laidOut;
    }

    boolean isEmpty() {
        return laidOut.stream().allMatch(segment -> segment.blocks().isEmpty());
    }

    long contradictions() {
        return contradictions;
    }

    boolean isGuessedEnd(long address) {
        return guessedEnds.contains(address);
    }

    private boolean undo(Entry entry) {
        long address = entry.address();
        return switch (entry.action()) {
            case ALLOC -> {
                if (settings.expandableSegments()) {
                    servedSmall.put(address, entry.size() + rules.padding() <= RecordedSegment.SMALL_REQUEST);
                }
                Map.Entry<Long, Block> below = blocks.lowerEntry(address);
                if (below != null && below.getValue().size() == UNKNOWN_SIZE) {
                    followedAt.merge(below.getKey(), address, Math::min);
                }
                followedAt.remove(address);
                yield blocks.remove(address) != null;
            }
            case FREE -> blocks.put(address, new Block(address, UNKNOWN_SIZE, entry.size(), false)) == null;
            case SEGMENT_ALLOC -> segments.remove(address) != null;
            case SEGMENT_FREE -> add(entry, false);
            case SEGMENT_MAP -> cut(address, address + entry.size());
            case SEGMENT_UNMAP -> add(entry, true);
        };
    }

    private boolean add(Entry entry, boolean expandable) {
        long from = entry.address();
        long to = from + entry.size();
        Map.Entry<Long, RecordedSegment> below = segments.lowerEntry(to);
        if (below != null && below.getValue().end() > from) {
            return false;
        }
        boolean small = expandable
                ? entry.size() % settings.largeSegmentSize() != 0
                : entry.size() == RecordedSegment.SMALL_SEGMENT;
        RecordedSegment added = new RecordedSegment(from, entry.size(), entry.stream(), small, expandable, List.of());
        if (below != null && continues(below.getValue(), added)) {
            added = below.getValue().between(below.getKey(), to);
        }
        RecordedSegment above = segments.get(to);
        if (above != null && continues(added, above)) {
            segments.remove(to);
            added = above.between(added.address(), above.end());
        }
        segments.put(added.address(), added);
        return true;
    }

    private static boolean continues(RecordedSegment lower, RecordedSegment upper) {
        return lower.expandable()
                && upper.expandable()
                && lower.end() == upper.address()
                && lower.stream() == upper.stream();
    }

    private boolean cut(long from, long to) {
        Map.Entry<Long, RecordedSegment> found = segments.floorEntry(from);
        if (found == null || found.getValue().end() < to) {
            return false;
        }
        RecordedSegment run = found.getValue();
        segments.remove(run.address());
        if (run.address() < from) {
            segments.put(run.address(), run.between(run.address(), from));
        }
        if (to < run.end()) {
            segments.put(to, run.between(to, run.end()));
        }
        return true;
    }

    private RecordedSegment layOut(RecordedSegment segment) {
        List<Block> inside =
                new ArrayList<>(blocks.subMap(segment.address(), segment.end()).values());
        boolean small = isSmall(segment, inside);
        List<Block> placed = new ArrayList<>();
        for (int i = 0; i < inside.size(); i++) {
            Block block = inside.get(i);
            long room = (i + 1 < inside.size() ? inside.get(i + 1).address() : segment.end()) - block.address();
            long size = block.size();
            if (size == UNKNOWN_SIZE) {
                // A new block starts where a free one does, so one that follows closely shows where this block ended.
                long free = followedAt.getOrDefault(block.address(), Long.MAX_VALUE) - block.address();
                long bound = free >= block.requested() ? Math.min(room, free) : room;
                size = sizeFor(block.requested(), bound, small || segment.expandable());
                if (size < bound && !small && !segment.expandable()) {
                    guessedEnds.add(block.address() + size);
                }
            }
            if (block.requested() <= size && size <= room) {
                placed.add(new Block(block.address(), size, block.requested(), block.pending()));
            }
        }
        return new RecordedSegment(
                segment.address(), segment.size(), segment.stream(), small, segment.expandable(), placed);
    }

    /** An entry that unmaps pages does not say which pool they were in, but the blocks on them do. */
    private boolean isSmall(RecordedSegment segment, List<Block> inside) {
        if (!segment.expandable()) {
            return segment.small();
        }
        if (!inside.isEmpty()) {
            return inside.get(0).requested() + rules.padding() <= RecordedSegment.SMALL_REQUEST;
        }
        Map.Entry<Long, Boolean> served = servedSmall.ceilingEntry(segment.address());
        return (served != null && served.getKey() < segment.end()) ? served.getValue() : segment.small();
    }

    /** The rounded request, plus a remainder that would not have been split off. */
    private long sizeFor(long requested, long room, boolean alwaysSplits) {
        long rounded = Math.min(room, round(requested + rules.padding()));
        boolean split =
                alwaysSplits || (rounded < settings.maxSplitSize() && room - rounded > RecordedSegment.SMALL_REQUEST);
        return split ? rounded : room;
    }

    private long round(long requested) {
        long power = Long.highestOneBit(requested);
        int slot = Math.max(0, Math.min(CacheSettings.DIVISION_SLOTS - 1, Long.numberOfTrailingZeros(power) - 20));
        long divisions = settings.roundUpDivisions().get(slot);
        boolean divided = divisions > 1 && (requested - 1) / BLOCK_UNIT >= divisions;
        long unit = divided ? power / divisions : BLOCK_UNIT;
        return (requested + unit - 1) / unit * unit;
    }
}
