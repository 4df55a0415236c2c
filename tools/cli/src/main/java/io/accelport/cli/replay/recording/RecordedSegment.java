package io.accelport.cli.replay.recording;

import java.util.List;

/** A driver allocation, or a mapped run of an expandable segment, and its blocks in use in address order. */
public record RecordedSegment(
        long address, long size, long stream, boolean small, boolean expandable, List<Block> blocks) {

    /** The largest request that the small pool serves, and the most that a large block is left unsplit by. */
    static final long SMALL_REQUEST = 1 << 20;

    /** The size of a segment, or of a page, in the small pool. */
    static final long SMALL_SEGMENT = 2 << 20;

    /**
     * A block in use.
     *
     * @param pending whether it was freed, and waits for another stream
     */
    public record Block(long address, long size, long requested, boolean pending) {
        long end() {
            return address + size;
        }
    }

    public long end() {
        return address + size;
    }

    RecordedSegment between(long from, long to) {
        return new RecordedSegment(from, to - from, stream, small, expandable, List.of());
    }
}
