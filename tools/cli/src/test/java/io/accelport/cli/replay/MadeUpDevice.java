package io.accelport.cli.replay;

import static io.accelport.cli.replay.Samples.MIB;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Makes up one device of a snapshot, with a plain model of PyTorch's placement that shares no code with the allocator. */
final class MadeUpDevice {
    private record Block(long size, long requested, long segment, List<Object> frames) {
        boolean isFree() {
            return requested == 0;
        }
    }

    final List<Map<String, Object>> history = new ArrayList<>();
    private final int padding;
    private final NavigableMap<Long, Block> blocks = new TreeMap<>();
    private final NavigableMap<Long, Long> segments = new TreeMap<>();
    private long nextSegment = 1L << 44;

    MadeUpDevice(int padding) {
        this.padding = padding;
    }

    static Map<String, Object> frame(String file, int line, String name) {
        return Map.of("filename", file, "line", line, "name", name);
    }

    static Map<String, Object> entry(String action, long address, long size) {
        return new HashMap<>(Map.of("action", action, "addr", address, "size", size, "stream", 0));
    }

    static Map<String, Object> snapshotOf(MadeUpDevice... devices) {
        List<Object> segments = new ArrayList<>();
        List<Object> histories = new ArrayList<>();
        for (int ordinal = 0; ordinal < devices.length; ordinal++) {
            segments.addAll(devices[ordinal].segments(ordinal));
            histories.add(devices[ordinal].history);
        }
        return new HashMap<>(Map.of("segments", segments, "device_traces", histories));
    }

    Path save(Path folder) throws IOException {
        return Samples.pickle(folder.resolve("made-up.pickle"), snapshotOf(this));
    }

    long allocate(long requested, Object... frames) {
        long size = roundUp(requested + padding, 512);
        boolean small = size <= MIB;
        long address = blocks.entrySet().stream()
                .filter(block -> block.getValue().isFree()
                        && block.getValue().size() >= size
                        && isSmall(block.getValue().segment()) == small)
                .min(Comparator.comparingLong(block -> block.getValue().size()))
                .map(Map.Entry::getKey)
                .orElseGet(() -> addSegment(small ? 2 * MIB : size < 10 * MIB ? 20 * MIB : roundUp(size, 2 * MIB)));
        Block found = blocks.get(address);
        long rest = found.size() - size;
        boolean splits = rest > (small ? 0 : MIB);
        blocks.put(address, new Block(splits ? size : found.size(), requested, found.segment(), List.of(frames)));
        if (splits) {
            blocks.put(address + size, new Block(rest, 0, found.segment(), List.of()));
        }
        record("alloc", address, requested).put("frames", List.of(frames));
        return address;
    }

    void free(long address) {
        Block block = blocks.remove(address);
        record("free_requested", address, block.requested());
        record("free_completed", address, block.requested());
        long from = address;
        long to = address + block.size();
        Map.Entry<Long, Block> below = blocks.lowerEntry(address);
        if (below != null && below.getValue().isFree() && below.getValue().segment() == block.segment()) {
            from = below.getKey();
        }
        Block above = blocks.get(to);
        if (above != null && above.isFree() && above.segment() == block.segment()) {
            to += blocks.remove(to).size();
        }
        blocks.put(from, new Block(to - from, 0, block.segment(), List.of()));
    }

    void runOut(long bytes, long deviceFree, Object... frames) {
        history.add(Map.of(
                "action", "oom", "size", bytes, "stream", 0, "device_free", deviceFree, "frames", List.of(frames)));
    }

    long reserved() {
        return segments.values().stream().mapToLong(Long::longValue).sum();
    }

    private long addSegment(long size) {
        long address = nextSegment;
        nextSegment += size;
        segments.put(address, size);
        blocks.put(address, new Block(size, 0, address, List.of()));
        record("segment_alloc", address, size);
        return address;
    }

    private boolean isSmall(long segment) {
        return segments.get(segment) == 2 * MIB;
    }

    private Map<String, Object> record(String action, long address, long size) {
        history.add(entry(action, address, size));
        return history.get(history.size() - 1);
    }

    private List<Object> segments(int device) {
        List<Object> all = new ArrayList<>();
        segments.forEach((address, size) -> all.add(Map.of(
                "device", device,
                "address", address,
                "total_size", size,
                "segment_type", isSmall(address) ? "small" : "large",
                "blocks",
                        blocks.subMap(address, address + size).values().stream()
                                .map(block -> Map.of(
                                        "size", block.size(),
                                        "requested_size", block.requested(),
                                        "state", block.isFree() ? "inactive" : "active_allocated",
                                        "frames", block.frames()))
                                .toList())));
        return all;
    }

    private static long roundUp(long value, long unit) {
        return (value + unit - 1) / unit * unit;
    }
}
