package io.accelport.cli.replay.workload;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A valid sequence of {@link Event}s. Add them all, then read them, in chunks, as often as needed. */
public final class Workload implements AutoCloseable {
    private static final int CHUNK_WORDS = 1 << 16;

    private final Spool spool = new Spool();
    private final Map<Long, Integer> streamIndices = new LinkedHashMap<>();
    private long[] tail = new long[64];
    private int tailWords;
    private int[] spareSlots = new int[64];
    private int spareSlotCount;
    private int slots;
    private long events;

    /** Returns the new block's slot. */
    public int allocate(long bytes, long stream) {
        int slot = spareSlotCount > 0 ? spareSlots[--spareSlotCount] : slots++;
        add(Event.ALLOCATE, slot, indexOf(stream));
        tail[tailWords++] = bytes;
        return slot;
    }

    public void free(int slot) {
        add(Event.FREE, slot, 0);
        if (spareSlotCount == spareSlots.length) {
            spareSlots = Arrays.copyOf(spareSlots, 2 * spareSlotCount);
        }
        spareSlots[spareSlotCount++] = slot;
    }

    public void recordStream(int slot, long stream) {
        add(Event.RECORD_STREAM, slot, indexOf(stream));
    }

    public void finishStream(long stream) {
        add(Event.FINISH_STREAM, 0, indexOf(stream));
    }

    public void emptyCache() {
        add(Event.EMPTY_CACHE, 0, 0);
    }

    public long events() {
        return events;
    }

    /** The most blocks that are live at once. */
    public int slots() {
        return slots;
    }

    public int streamCount() {
        return streamIndices.size();
    }

    /** The stream at each index. */
    public List<Long> streams() {
        return List.copyOf(streamIndices.keySet());
    }

    public int chunkCount() {
        return spool.size() + 1;
    }

    /** Returns whole events. The caller must not change the array. */
    public long[] chunk(int index) {
        return index < spool.size() ? spool.get(index) : Arrays.copyOf(tail, tailWords);
    }

    @Override
    public void close() {
        spool.close();
    }

    private int indexOf(long stream) {
        return streamIndices.computeIfAbsent(stream, unused -> streamIndices.size());
    }

    /** Leaves room for one more word. */
    private void add(int kind, int slot, int streamIndex) {
        if (tailWords + 2 > CHUNK_WORDS) {
            spool.add(Arrays.copyOf(tail, tailWords));
            tailWords = 0;
        } else if (tailWords + 2 > tail.length) {
            tail = Arrays.copyOf(tail, 2 * tail.length);
        }
        tail[tailWords++] = Event.pack(kind, slot, streamIndex);
        events++;
    }
}
