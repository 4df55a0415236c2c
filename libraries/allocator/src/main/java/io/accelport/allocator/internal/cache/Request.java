package io.accelport.allocator.internal.cache;

import io.accelport.allocator.SegmentSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An allocation that the cache could not serve at once.
 *
 * @param frames null if nobody listens to the journal
 */
record Request(
        StreamCache stream,
        @Nullable PrivatePool owner,
        long requested,
        long size,
        SizeRules rules,
        @Nullable List<StackTraceElement> frames) {

    /** The caller holds the stream's lock. */
    BlockPool pool() {
        return stream.poolFor(owner, size, rules);
    }

    /** Serves it from a free block; the caller holds the stream's lock. */
    Block takeFrom(Block free) {
        return free.pool.allocate(free, size, requested, rules, frames);
    }

    @Nullable
    SegmentSource source() {
        return owner == null ? null : owner.source;
    }

    List<StackTraceElement> framesOrNone() {
        return frames == null ? List.of() : frames;
    }
}
