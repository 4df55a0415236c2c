package io.accelport.allocator.internal.cache;

import io.accelport.allocator.SegmentSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An allocation that the cache could not serve at once.
 *
 * @param frames null if nobody listens to the journal
 * @param mayWait false if it is to fail rather than wait for the device
 */
record Request(
        StreamCache stream,
        @Nullable PrivatePool owner,
        long requested,
        long size,
        SizeRules rules,
        @Nullable List<StackTraceElement> frames,
        boolean mayWait) {

    boolean isShared() {
        return rules.shares && owner == null;
    }

    /** Tells whether it needs one driver allocation, and the driver makes none so large. */
    boolean isAboveLargestAllocation() {
        boolean mapped = rules.pages != null && (rules.caching || owner != null);
        return !mapped && source() == null && size > stream.device.driver.maxAllocationBytes();
    }

    /** Returns the cache whose pools serve it. */
    StreamCache home() {
        return isShared() ? stream.device.shared.home : stream;
    }

    /** The caller holds the home's lock, as for the next two. */
    BlockPool pool() {
        return home().poolFor(owner, size, rules);
    }

    /** Serves it from a free block. */
    Block takeFrom(Block free) {
        return handOut(free.pool.claim(free, free.pool.bytesToTake(free, size, rules)));
    }

    /** Serves it with a claimed block. */
    Block handOut(Block block) {
        if (block.pool.home != stream) {
            block.user = stream;
        }
        block.pool.handOut(block, requested, rules, frames);
        return block;
    }

    @Nullable
    SegmentSource source() {
        return owner == null ? null : owner.source;
    }

    List<StackTraceElement> framesOrNone() {
        return frames == null ? List.of() : frames;
    }
}
