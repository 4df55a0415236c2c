package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.pickle.Container;
import io.accelport.cli.replay.pickle.Unpickler;
import io.accelport.cli.replay.recording.Entry.Action;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a pickled PyTorch snapshot into the {@link Recording} of one of its devices. */
public final class SnapshotReader {
    private static final int MOST_ENTRIES = 20_000_000;
    private static final String HOW_TO_RECORD = """
            To record one, run this in the PyTorch program:
                torch.cuda.memory._record_memory_history()   # before the work
                torch.cuda.memory._dump_snapshot("snapshot.pickle")   # after it""";

    private final String name;
    private final Fields snapshot;
    private final Owners owners = new Owners();
    private final NavigableMap<Long, RecordedSegment> segments = new TreeMap<>();
    private final NavigableMap<Long, List<Long>> poolAt = new TreeMap<>();
    private final List<Entry> history = new ArrayList<>();
    private final List<String> remarks = new ArrayList<>();
    private boolean expandable;

    private SnapshotReader(String name, Fields snapshot) {
        this.name = name;
        this.snapshot = snapshot;
    }

    /** Without a device, takes the one whose history is longest. Throws {@link BadInputException}. */
    public static Recording read(Input input, @Nullable Integer device, Consumer<String> progress) {
        Object data = Unpickler.read(input, progress);
        if (!(data instanceof Container top) || !top.isDict() || top.get("segments") == null) {
            throw new BadInputException(input.name()
                    + ": this pickle is not a PyTorch memory snapshot with a history, which is a dict with 'segments'"
                    + " and 'device_traces'.\n" + HOW_TO_RECORD);
        }
        return new SnapshotReader(input.name(), Fields.of(top, () -> input.name() + ": snapshot")).read(device);
    }

    private Recording read(@Nullable Integer wanted) {
        List<List<Object>> histories = histories();
        int device = chooseDevice(histories, wanted);
        readSegments(device);
        readHistory(device, histories.get(device));
        CacheSettings settings = RecordedSettings.of(snapshot.dict("allocator_settings"), expandable);
        if (owners.anyPrivate()) {
            remarks.add("each private pool of the snapshot is replayed as a stream of its own");
        }
        Opening opening = new Opening(segments, history, settings);
        if (opening.contradictions() > 0) {
            remarks.add("the history contradicts itself or the final state in " + Text.count(opening.contradictions())
                    + " places; was the file edited, or recording paused?");
        }
        if (history.stream().noneMatch(entry -> entry.action() == Action.ALLOC) && opening.isEmpty()) {
            throw noHistory();
        }
        return new Recording(device, settings, opening.segments(), history, remarks);
    }

    private List<List<Object>> histories() {
        List<List<Object>> histories = new ArrayList<>();
        for (Object history : snapshot.has("device_traces") ? snapshot.list("device_traces") : List.of()) {
            if (!(history instanceof Container entries) || entries.isDict()) {
                throw snapshot.error("has a 'device_traces' that is not a list of lists");
            }
            histories.add(entries.items());
        }
        return histories;
    }

    private int chooseDevice(List<List<Object>> histories, @Nullable Integer wanted) {
        List<Integer> recorded = new ArrayList<>();
        int longest = 0;
        for (int device = 0; device < histories.size(); device++) {
            if (histories.get(device).stream().anyMatch(SnapshotReader::changesMemory)) {
                if (recorded.isEmpty()
                        || histories.get(device).size() > histories.get(longest).size()) {
                    longest = device;
                }
                recorded.add(device);
            }
        }
        if (recorded.isEmpty()) {
            throw noHistory();
        }
        String choices = recorded.subList(0, Math.min(recorded.size(), 64)).toString();
        if (wanted != null && !recorded.contains(wanted)) {
            throw new BadInputException(name + ": device " + wanted + " has no history; these have one: " + choices);
        }
        if (wanted == null && recorded.size() > 1) {
            remarks.add("devices " + choices + " have a history; this is the longest, of device " + longest
                    + ". Choose another with --device.");
        }
        return wanted == null ? longest : wanted;
    }

    /** Taking a snapshot leaves an entry even on an idle device. */
    private static boolean changesMemory(Object entry) {
        return !(entry instanceof Container dict && dict.isDict() && "snapshot".equals(dict.get("action")));
    }

    private BadInputException noHistory() {
        return new BadInputException(
                name + ": this snapshot has no allocation history, so there is nothing to replay.\n" + HOW_TO_RECORD);
    }

    private void readSegments(int device) {
        List<Object> all = snapshot.list("segments");
        for (int i = 0; i < all.size(); i++) {
            Fields fields = snapshot.item("segments", i, all.get(i));
            if (fields.number("device", device) != device) {
                continue;
            }
            long address = fields.number("address");
            long size = fields.number("total_size");
            Map.Entry<Long, RecordedSegment> neighbour = segments.lowerEntry(address + size);
            if (size == 0 || (neighbour != null && neighbour.getValue().end() > address)) {
                throw fields.error(size == 0 ? "is empty" : "overlaps another segment");
            }
            List<Long> pool = fields.pool("segment_pool_id");
            boolean small = fields.has("segment_type")
                    ? fields.text("segment_type").equals("small")
                    : size == RecordedSegment.SMALL_SEGMENT;
            long stream = owners.streamOf(new Owner(fields.stream(), pool), fields);
            boolean grows = fields.isTrue("is_expandable");
            segments.put(
                    address, new RecordedSegment(address, size, stream, small, grows, blocks(fields, address, size)));
            poolAt.put(address, pool);
            expandable |= grows;
        }
    }

    private static List<RecordedSegment.Block> blocks(Fields segment, long start, long total) {
        List<RecordedSegment.Block> inUse = new ArrayList<>();
        List<Object> all = segment.list("blocks");
        long offset = 0;
        for (int i = 0; i < all.size() && offset <= total; i++) {
            Fields block = segment.item("blocks", i, all.get(i));
            long size = block.number("size");
            if (size == 0) {
                throw block.error("is empty");
            }
            if (!block.text("state").equals("inactive")) {
                long requested = block.number("requested_size", size);
                inUse.add(new RecordedSegment.Block(
                        start + offset, size, requested == 0 ? size : Math.min(requested, size)));
            }
            offset += size;
        }
        if (offset != total) {
            throw segment.error("has blocks whose sizes do not add up to its 'total_size'");
        }
        return inUse;
    }

    private void readHistory(int device, List<Object> entries) {
        if (entries.size() > MOST_ENTRIES) {
            throw snapshot.error("has a history over the limit of " + Text.count(MOST_ENTRIES) + " entries");
        }
        String list = "device_traces[" + device + "]";
        int failures = 0;
        for (int i = 0; i < entries.size(); i++) {
            Fields fields = snapshot.item(list, i, entries.get(i));
            String word = fields.text("action");
            failures += word.equals("oom") ? 1 : 0;
            Action action = action(word);
            if (action == null) {
                continue;
            }
            long address = fields.number("addr");
            long size = fields.number("size");
            if (size > 0) {
                List<Long> pool = fields.has("pool_id") ? fields.pool("pool_id") : finalPool(address);
                history.add(
                        new Entry(action, address, size, owners.streamOf(new Owner(fields.stream(), pool), fields), i));
                expandable |= action == Action.SEGMENT_MAP || action == Action.SEGMENT_UNMAP;
            }
        }
        if (failures > 0) {
            remarks.add(
                    "the recorded run was out of memory " + (failures == 1 ? "once" : Text.count(failures) + " times")
                            + "; a request that failed is not replayed");
        }
    }

    /** Before PyTorch wrote the pool into each entry, only the segments at the end tell it. */
    private List<Long> finalPool(long address) {
        Map.Entry<Long, RecordedSegment> segment = segments.floorEntry(address);
        if (segment == null || address >= segment.getValue().end()) {
            return Owner.DEFAULT_POOL;
        }
        return poolAt.getOrDefault(segment.getKey(), Owner.DEFAULT_POOL);
    }

    /** Other actions, known today or not, leave the layout as it is. */
    private static @Nullable Action action(String word) {
        return switch (word) {
            case "alloc" -> Action.ALLOC;
            case "free_completed", "free" -> Action.FREE;
            case "segment_alloc" -> Action.SEGMENT_ALLOC;
            case "segment_free" -> Action.SEGMENT_FREE;
            case "segment_map" -> Action.SEGMENT_MAP;
            case "segment_unmap" -> Action.SEGMENT_UNMAP;
            default -> null;
        };
    }
}
