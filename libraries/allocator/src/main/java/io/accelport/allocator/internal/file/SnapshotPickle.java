package io.accelport.allocator.internal.file;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemorySnapshot.Annotation;
import io.accelport.allocator.MemorySnapshot.Block;
import io.accelport.allocator.MemorySnapshot.Segment;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Snapshots in the layout that PyTorch's {@code _dump_snapshot} writes. */
public final class SnapshotPickle {
    private record OnDevice<T>(int device, T value) {}

    private final NavigableMap<Integer, MemorySnapshot> byOrdinal = new TreeMap<>();
    private final @Nullable CacheSettings settings;

    /** The settings, if given, let a replay of the file place blocks as the allocator did. */
    public SnapshotPickle(List<? extends MemorySnapshot> snapshots, @Nullable CacheSettings settings) {
        this.settings = settings;
        for (MemorySnapshot snapshot : snapshots) {
            MemorySnapshot other = byOrdinal.put(snapshot.device().ordinal(), snapshot);
            if (other != null) {
                throw new BadArgumentException("A pickle knows a device by its ordinal alone, so " + other.device()
                        + " and " + snapshot.device() + " need a file each.");
            }
        }
    }

    public void writeTo(OutputStream stream) throws IOException {
        Pickler out = new Pickler(stream).beginDict();
        out.text("segments")
                .list(all(MemorySnapshot::segments), segment -> write(out, segment.device(), segment.value()));
        out.text("device_traces").list(histories(), history -> out.list(history, entry -> write(out, entry)));
        out.text("external_annotations")
                .list(all(MemorySnapshot::annotations), note -> write(out, note.device(), note.value()));
        if (settings != null) {
            write(out.text("allocator_settings"), settings);
        }
        out.endDict();
        out.stop();
    }

    private <T> List<OnDevice<T>> all(Function<MemorySnapshot, List<T>> part) {
        List<OnDevice<T>> all = new ArrayList<>();
        byOrdinal.forEach(
                (device, snapshot) -> part.apply(snapshot).forEach(value -> all.add(new OnDevice<>(device, value))));
        return all;
    }

    private List<List<HistoryEntry>> histories() {
        List<List<HistoryEntry>> histories = new ArrayList<>();
        byOrdinal.forEach((device, snapshot) -> {
            while (histories.size() < device) {
                histories.add(List.of());
            }
            histories.add(snapshot.history());
        });
        return histories;
    }

    private static void write(Pickler out, int device, Segment segment) throws IOException {
        out.beginDict()
                .field("device", device)
                .field("address", segment.address())
                .field("total_size", segment.totalSize())
                .field("allocated_size", segment.allocatedSize())
                .field("active_size", segment.activeSize())
                .field("requested_size", segment.requestedSize())
                .field("stream", segment.stream())
                .field("segment_type", segment.isSmall() ? "small" : "large")
                .field("segment_pool_id", segment.pool().first(), segment.pool().second())
                .field("is_expandable", segment.isExpandable());
        out.text("blocks").list(segment.blocks(), block -> write(out, block));
        writeFrames(out, segment.frames());
        out.endDict();
    }

    private static void write(Pickler out, Block block) throws IOException {
        out.beginDict()
                .field("address", block.address())
                .field("size", block.size())
                .field("requested_size", block.requestedSize())
                .field("state", block.state().label());
        writeFrames(out, block.frames());
        out.endDict();
    }

    private static void write(Pickler out, HistoryEntry entry) throws IOException {
        out.beginDict()
                .field("action", entry.action().label())
                .field(entry.action() == HistoryEntry.Action.OOM ? "device_free" : "addr", entry.address())
                .field("size", entry.size())
                .field("stream", entry.stream())
                .field("pool_id", entry.pool().first(), entry.pool().second())
                .field("time_us", entry.timeMicros())
                .field("compile_context", entry.compileContext().isEmpty() ? "N/A" : entry.compileContext());
        writeFrames(out, entry.frames());
        out.endDict();
    }

    private static void write(Pickler out, int device, Annotation note) throws IOException {
        out.beginDict();
        for (Map.Entry<String, String> field : note.metadata().entrySet()) {
            out.field(field.getKey(), field.getValue());
        }
        out.field("device", device).field("time_us", note.timeMicros()).endDict();
    }

    /** Spells the settings that decide where a block goes, leaving out those at their defaults. */
    public static String typed(CacheSettings settings) {
        CacheSettings defaults = CacheSettings.DEFAULTS;
        List<String> typed = new ArrayList<>();
        if (settings.strategy() != defaults.strategy()) {
            typed.add("backend:" + settings.strategy().name().toLowerCase(Locale.ROOT));
        }
        if (settings.expandableSegments()) {
            typed.add("expandable_segments:True");
        }
        if (settings.largeSegmentSize() != defaults.largeSegmentSize()) {
            typed.add("large_segment_size_mb:" + (settings.largeSegmentSize() >> 20));
        }
        if (settings.maxSplitSize() != defaults.maxSplitSize()) {
            typed.add("max_split_size_mb:" + (settings.maxSplitSize() >> 20));
        }
        if (settings.maxNonSplitRounding() != settings.largeSegmentSize()) {
            typed.add("max_non_split_rounding_mb:" + (settings.maxNonSplitRounding() >> 20));
        }
        if (!settings.roundUpDivisions().equals(defaults.roundUpDivisions())) {
            typed.add("roundup_power2_divisions:" + typed(settings.roundUpDivisions()));
        }
        return String.join(",", typed);
    }

    private static String typed(List<Long> divisions) {
        if (Set.copyOf(divisions).size() == 1) {
            return divisions.get(0).toString();
        }
        return IntStream.range(0, divisions.size())
                .mapToObj(slot -> (1 << slot) + ":" + divisions.get(slot))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static void write(Pickler out, CacheSettings settings) throws IOException {
        out.beginDict()
                .field("PYTORCH_CUDA_ALLOC_CONF", typed(settings))
                .field(
                        "max_split_size",
                        settings.maxSplitSize() == CacheSettings.NO_LIMIT ? -1 : settings.maxSplitSize())
                .field("garbage_collection_threshold", settings.garbageCollectionThreshold())
                .field("expandable_segments", settings.expandableSegments());
        out.text("roundup_power2_divisions").beginDict();
        for (int slot = 0; slot < CacheSettings.DIVISION_SLOTS; slot++) {
            out.field(Integer.toString(1 << slot), settings.roundUpDivisions().get(slot));
        }
        out.endDict();
        out.endDict();
    }

    private static void writeFrames(Pickler out, List<StackTraceElement> frames) throws IOException {
        out.text("frames")
                .shared(frames, stack -> out.list(stack, frame -> out.shared(frame, unused -> write(out, frame))));
    }

    private static void write(Pickler out, StackTraceElement frame) throws IOException {
        String owner = frame.getClassName().isEmpty() ? "" : frame.getClassName() + ".";
        out.beginDict()
                .field("filename", Objects.requireNonNullElse(frame.getFileName(), "??"))
                .field("line", Math.max(0, frame.getLineNumber()))
                .field("name", owner + frame.getMethodName())
                .endDict();
    }
}
