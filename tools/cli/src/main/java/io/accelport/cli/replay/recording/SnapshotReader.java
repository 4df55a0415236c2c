package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.pickle.Container;
import io.accelport.cli.replay.pickle.Unpickler;
import io.accelport.cli.replay.recording.Entry.Action;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a pickled PyTorch snapshot into the {@link Recording} of one of its devices. */
public final class SnapshotReader {
    private static final int MOST_ENTRIES = 20_000_000;
    private static final int MOST_DEVICES = 1 << 16;
    private static final int BLOCK_UNIT = 512;
    public static final String HOW_TO_RECORD = """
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
    private final Map<Long, Object> rawBlocks = new HashMap<>();

    /** torch_npu lists its operators' workspaces too. Another allocator has them, so each gets a stream of its own. */
    private final Set<Long> workspaces = new HashSet<>();

    private boolean expandable;
    private boolean sawPadded;
    private boolean sawUnpadded;

    private SnapshotReader(String name, Fields snapshot) {
        this.name = name;
        this.snapshot = snapshot;
    }

    /** Without a device, takes the one that {@link DeviceChoice} prefers. Throws {@link BadInputException}. */
    public static Recording read(Input input, @Nullable Integer device, Consumer<String> progress) {
        Object data = Unpickler.read(input, progress);
        Supplier<String> place = () -> input.name() + ": snapshot";
        if (data instanceof Container top && top.isDict() && top.get("segments") != null) {
            return new SnapshotReader(input.name(), Fields.of(top, place)).read(device);
        }
        if (data instanceof Container list && !list.isDict() && startsWithSegment(list.items())) {
            return new SnapshotReader(input.name(), Fields.ofSegments(list, place)).read(device);
        }
        throw new BadInputException(input.name()
                + ": this pickle is not a PyTorch memory snapshot, which is a list of segments or a dict with"
                + " 'segments'.\n" + HOW_TO_RECORD);
    }

    private static boolean startsWithSegment(List<Object> items) {
        return !items.isEmpty()
                && items.get(0) instanceof Container first
                && first.isDict()
                && first.get("blocks") != null;
    }

    private Recording read(@Nullable Integer wanted) {
        List<List<Object>> histories = histories();
        List<FailedRequest> failures = failures(histories);
        DeviceChoice choice = new DeviceChoice(histories, reservedByDevice(), failures);
        int device = choice.choose(name, wanted);
        choice.remark(device, wanted != null).ifPresent(remarks::add);
        List<Object> entries = device < histories.size() ? histories.get(device) : List.of();
        findWorkspaces(entries);
        readSegments(device);
        readHistory(device, entries);
        CacheSettings settings = RecordedSettings.of(snapshot.dict("allocator_settings"), expandable);
        if (owners.anyPrivate() && !history.isEmpty()) {
            remarks.add("each private pool of the snapshot is replayed as a stream of its own");
        }
        List<VendorRules> possible = possibleRules();
        return new Recording(
                new RecordedDevice(
                        device,
                        choice.devices(),
                        settings,
                        segments,
                        history,
                        failures,
                        possible,
                        entries,
                        rawBlocks,
                        remarks),
                possible.get(0));
    }

    private List<VendorRules> possibleRules() {
        if (sawUnpadded && workspaces.isEmpty()) {
            return List.of(VendorRules.CUDA);
        }
        List<VendorRules> rules = new ArrayList<>(List.of(VendorRules.NPU));
        if (expandable) {
            rules.add(VendorRules.NPU_UNALIGNED);
        }
        if (workspaces.isEmpty()) {
            rules.add(sawPadded ? rules.size() : 0, VendorRules.CUDA);
        }
        return rules;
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

    private List<FailedRequest> failures(List<List<Object>> histories) {
        List<FailedRequest> failures = new ArrayList<>();
        Stacks stacks = new Stacks();
        for (int device = 0; device < histories.size(); device++) {
            List<Object> entries = histories.get(device);
            for (int i = 0; i < entries.size(); i++) {
                if (isAction(entries.get(i), "oom")) {
                    Fields fields = snapshot.item("device_traces[" + device + "]", i, entries.get(i));
                    failures.add(new FailedRequest(
                            device,
                            i,
                            fields.number("size"),
                            fields.has("device_free") ? fields.number("device_free") : null,
                            owners.streamOf(new Owner(fields.stream(), Owner.DEFAULT_POOL), fields),
                            stacks.siteOf(entries.get(i)).orElse(null)));
                }
            }
        }
        return failures;
    }

    private static boolean isAction(Object entry, String action) {
        return entry instanceof Container dict && dict.isDict() && action.equals(dict.get("action"));
    }

    private Map<Integer, Long> reservedByDevice() {
        Map<Integer, Long> reserved = new HashMap<>();
        List<Object> all = snapshot.list("segments");
        for (int i = 0; i < all.size(); i++) {
            Fields fields = snapshot.item("segments", i, all.get(i));
            if (fields.has("device")) {
                if (fields.number("device") >= MOST_DEVICES) {
                    throw fields.error("has a 'device' above " + Text.count(MOST_DEVICES - 1));
                }
                reserved.merge((int) fields.number("device"), fields.number("total_size"), Long::sum);
            }
        }
        return reserved;
    }

    private void findWorkspaces(List<Object> entries) {
        for (Object entry : entries) {
            if (isAction(entry, "workspace_snapshot") && ((Container) entry).get("addr") instanceof Long address) {
                workspaces.add(address);
            }
        }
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
            if (workspaces.contains(address) && workspaces.size() <= Owners.MOST) {
                RecordedSegment.Block whole =
                        new RecordedSegment.Block(address, size, Math.max(1, size - VendorRules.NPU.padding()), false);
                segments.put(
                        address, new RecordedSegment(address, size, owners.invent(), false, false, List.of(whole)));
                fields.list("blocks").stream().findFirst().ifPresent(block -> rawBlocks.put(address, block));
                continue;
            }
            long stream = owners.streamOf(new Owner(fields.stream(), pool), fields);
            boolean grows = fields.isTrue("is_expandable");
            segments.put(
                    address, new RecordedSegment(address, size, stream, small, grows, blocks(fields, address, size)));
            poolAt.put(address, pool);
            expandable |= grows;
        }
    }

    private List<RecordedSegment.Block> blocks(Fields segment, long start, long total) {
        List<RecordedSegment.Block> inUse = new ArrayList<>();
        List<Object> all = segment.list("blocks");
        long offset = 0;
        for (int i = 0; i < all.size() && offset <= total; i++) {
            Fields block = segment.item("blocks", i, all.get(i));
            long size = block.number("size");
            if (size == 0) {
                throw block.error("is empty");
            }
            String state = block.text("state");
            if (!state.equals("inactive")) {
                long requested = block.number("requested_size", 0);
                if (requested > 0) {
                    notePadding(requested, size);
                }
                inUse.add(new RecordedSegment.Block(
                        start + offset,
                        size,
                        requested == 0 ? size : Math.min(requested, size),
                        !state.equals("active_allocated")));
                rawBlocks.put(start + offset, all.get(i));
            }
            offset += size;
        }
        if (offset != total) {
            throw segment.error("has blocks whose sizes do not add up to its 'total_size'");
        }
        return inUse;
    }

    /** Only a request that ends within the padding of a 512-byte boundary tells the vendors apart. */
    private void notePadding(long requested, long size) {
        long padded = requested + VendorRules.NPU.padding();
        sawUnpadded |= size < padded;
        sawPadded |= size >= padded && size - padded < BLOCK_UNIT && size - requested >= BLOCK_UNIT;
    }

    private void readHistory(int device, List<Object> entries) {
        if (entries.size() > MOST_ENTRIES) {
            throw snapshot.error("has a history over the limit of " + Text.count(MOST_ENTRIES) + " entries");
        }
        String list = "device_traces[" + device + "]";
        int skipUntil = 0;
        for (int i = 0; i < entries.size(); i++) {
            Fields fields = snapshot.item(list, i, entries.get(i));
            String word = fields.text("action");
            // The segment and the block of a workspace follow at once, though both may be far older.
            skipUntil = word.equals("workspace_snapshot") ? i + 3 : skipUntil;
            Action action = action(word);
            if (action == null) {
                continue;
            }
            long address = fields.number("addr");
            long size = fields.number("size");
            if (size > 0 && !(i < skipUntil && workspaces.contains(address))) {
                List<Long> pool = fields.has("pool_id") ? fields.pool("pool_id") : finalPool(address);
                history.add(
                        new Entry(action, address, size, owners.streamOf(new Owner(fields.stream(), pool), fields), i));
                expandable |= action == Action.SEGMENT_MAP || action == Action.SEGMENT_UNMAP;
            }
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
