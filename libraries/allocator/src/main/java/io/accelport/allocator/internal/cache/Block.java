package io.accelport.allocator.internal.cache;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a segment. The object is recycled, so its holder keeps the {@link #ticket} of its own hand-out, and reads
 * the address and size before anyone can free it. The lock of its pool's stream guards every field, except where noted.
 */
public final class Block {
    // Plain numbers, since storing an enum constant would pay the collector's write barrier on the hot path.
    static final int FREE = 0;
    static final int LIVE = 1;
    /** Freed, but held for other streams or for importers. */
    static final int PENDING = 2;
    /** Addresses with no memory behind them. */
    static final int UNMAPPED = 3;
    /** Out of the free set, on its way to another state. */
    static final int CLAIMED = 4;
    /** Lends its pages to a stitched block; see {@link StitchedPool}. */
    static final int PART = 5;
    /** Mapped, but behind the frontier; see {@link StitchedPool}. */
    static final int DORMANT = 6;

    /** Free for the stream that freed it, and not yet for others; see {@link HeldBlocks}. */
    static final int HELD = 7;

    /** Stands before a segment's first block and after its last; see {@link BlockTable}. */
    static final int EDGE = 8;

    private static final int USES_SEARCHED = 8;
    private static final StreamCache[] NO_USES = {};
    private static final VarHandle TICKET;

    static {
        try {
            TICKET = MethodHandles.lookup().findVarHandle(Block.class, "ticket", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    final BlockPool pool;

    /** Its pool's home, which is one load nearer here on the way to the lock. */
    final StreamCache home;

    final Segment segment;

    /** Its place in its pool's {@link BlockTable}. A stitched block has none. */
    final int number;

    long address;
    long size;
    long requested;
    int state = CLAIMED;
    boolean oversize;
    boolean isStitched;
    private long ticket;

    /** The neighbours in the segment. */
    int previousNumber;

    int nextNumber;

    /** Its place in the {@link FreeSet}. */
    int sizeClass;

    int previousFree;
    int nextFree;
    boolean isStop;

    /** How many reasons there are not to reuse it once freed: one for all other streams, and one for each share. */
    int holds;

    int shares;

    /** The other streams that use it. From its free on, the lock of {@link PendingFrees} guards these three. */
    StreamCache[] uses = NO_USES;

    int useCount;
    int unfinishedEvents;

    @Nullable
    List<StackTraceElement> frames;

    /** In the {@link SharedPool}: the stream that it was last handed out to, and its fence while it is held. */
    @Nullable
    StreamCache user;

    HeldBlocks.@Nullable Fence fence;

    Block(BlockPool pool, Segment segment, int number) {
        this.pool = pool;
        this.home = pool.home;
        this.segment = segment;
        this.number = number;
    }

    public long address() {
        return address;
    }

    /** Returns the whole size, which is at least the request plus the device's padding. */
    public long size() {
        return size;
    }

    /** Returns a number that changes at each hand-out and each free. Any thread may ask at any time. */
    public long ticket() {
        return (long) TICKET.getAcquire(this);
    }

    public boolean isInPrivatePool() {
        return pool.owner != null;
    }

    /** Returns the stream that it was handed out to. */
    StreamCache stream() {
        return user == null ? home : user;
    }

    boolean isLive(long expectedTicket) {
        return ticket == expectedTicket && state == LIVE;
    }

    void advanceTicket() {
        TICKET.setRelease(this, ticket + 1);
    }

    long end() {
        return address + size;
    }

    boolean covers(long from, long bytes, int wantedState) {
        return state == wantedState && from >= address && bytes <= end() - from;
    }

    boolean isWholeSegment() {
        return previousNumber == nextNumber;
    }

    /** Returns a mask that is set unless it is a whole segment. */
    long splitMask() {
        return Masks.ifNonZero(previousNumber ^ nextNumber);
    }

    @Nullable
    Block previous() {
        return pool.table.find(previousNumber);
    }

    @Nullable
    Block next() {
        return pool.table.find(nextNumber);
    }

    List<StackTraceElement> framesOrNone() {
        return frames == null ? List.of() : frames;
    }

    /** Costs the same however many streams use it: a repeat that is missed only costs a second event. */
    void addUse(StreamCache stream) {
        for (int i = Math.max(0, useCount - USES_SEARCHED); i < useCount; i++) {
            if (uses[i] == stream) {
                return;
            }
        }
        if (useCount == uses.length) {
            if (useCount >= USES_SEARCHED) {
                Set<StreamCache> distinct = new LinkedHashSet<>(Arrays.asList(uses));
                distinct.removeIf(user -> user.detached);
                uses = distinct.toArray(NO_USES);
                useCount = uses.length;
            }
            uses = Arrays.copyOf(uses, Math.max(2, 2 * useCount));
        }
        uses[useCount++] = stream;
    }
}
