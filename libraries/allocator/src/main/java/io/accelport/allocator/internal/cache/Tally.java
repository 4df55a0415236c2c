package io.accelport.allocator.internal.cache;

/**
 * One stripe's part in the statistics that change with every block: of its small pools, its large ones, or all.
 *
 * <p>It keeps not a quantity but its <em>room</em>: this stripe's share of the distance from the quantity up to its peak.
 * While no room is negative no peak can have been passed, so stripes count without touching anything shared. Each method
 * that can use room up returns a number that is negative if it did; see {@link Ledger#settle}.
 *
 * <p>The numbers are fields, since an array's bounds checks would double the cost.
 */
@SuppressWarnings({"unused", "MultiVariableDeclaration"}) // The padding keeps other objects off these cache lines.
final class Tally {
    enum Quantity {
        ALLOCATIONS,
        ALLOCATED_BYTES,
        ACTIVE_BLOCKS,
        ACTIVE_BYTES,
        REQUESTED_BYTES,
        SPLIT_BLOCKS,
        SPLIT_BYTES,
        OVERSIZE
    }

    private long before1, before2, before3, before4, before5, before6;
    private long allocations, allocatedBytes, requestedBytes, splitBlocks, splitBytes, oversize;

    /** The active quantities differ from the allocated ones only by pending blocks, so these are differences in room. */
    private long activeBlocks, activeBytes;

    /** The totals ever added. The tally of all pools has only the last, and leaves the rest to the other two. */
    private long addedBlocks, addedBytes, addedRequested, addedSplitBlocks, addedSplitBytes, addedOversize;

    private long after1, after2, after3, after4, after5, after6;

    void countHandOut(long size, long requested) {
        addedBlocks++;
        addedBytes += size;
        addedRequested += requested;
    }

    long handOut(long size, long requested) {
        long blocks = --allocations;
        long bytes = allocatedBytes -= size;
        return (requestedBytes -= requested) | blocks | bytes | (blocks + activeBlocks) | (bytes + activeBytes);
    }

    /** Does {@link #freeRequested} and {@link #freeCompleted} in one step. */
    void free(long size, long requested) {
        allocations++;
        allocatedBytes += size;
        requestedBytes += requested;
    }

    void freeRequested(long size) {
        free(size, 0);
        activeBlocks--;
        activeBytes -= size;
    }

    void freeCompleted(long size, long requested) {
        requestedBytes += requested;
        activeBlocks++;
        activeBytes += size;
    }

    void countSplit(long blocks, long bytes) {
        addedSplitBlocks += Masks.positive(blocks);
        addedSplitBytes += Masks.positive(bytes);
    }

    /** Changes the free blocks that are not whole segments. */
    long split(long blocks, long bytes) {
        return (splitBlocks -= blocks) | (splitBytes -= bytes);
    }

    /** Counts an oversize block in (1) or out (-1). */
    long oversize(int change) {
        addedOversize += Masks.positive(change);
        return oversize -= change;
    }

    long room(Quantity quantity) {
        return switch (quantity) {
            case ALLOCATIONS -> allocations;
            case ALLOCATED_BYTES -> allocatedBytes;
            case ACTIVE_BLOCKS -> allocations + activeBlocks;
            case ACTIVE_BYTES -> allocatedBytes + activeBytes;
            case REQUESTED_BYTES -> requestedBytes;
            case SPLIT_BLOCKS -> splitBlocks;
            case SPLIT_BYTES -> splitBytes;
            case OVERSIZE -> oversize;
        };
    }

    /** Returns a bit for each quantity, by its ordinal, whose room is negative. */
    int debts() {
        return debt(allocations, Quantity.ALLOCATIONS)
                | debt(allocatedBytes, Quantity.ALLOCATED_BYTES)
                | debt(allocations + activeBlocks, Quantity.ACTIVE_BLOCKS)
                | debt(allocatedBytes + activeBytes, Quantity.ACTIVE_BYTES)
                | debt(requestedBytes, Quantity.REQUESTED_BYTES)
                | debt(splitBlocks, Quantity.SPLIT_BLOCKS)
                | debt(splitBytes, Quantity.SPLIT_BYTES)
                | debt(oversize, Quantity.OVERSIZE);
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves the process.
    private static int debt(long room, Quantity quantity) {
        return (int) (room >>> 63) << quantity.ordinal();
    }

    void addRoom(Quantity quantity, long more) {
        switch (quantity) {
            case ALLOCATIONS -> {
                allocations += more;
                activeBlocks -= more;
            }
            case ALLOCATED_BYTES -> {
                allocatedBytes += more;
                activeBytes -= more;
            }
            case ACTIVE_BLOCKS -> activeBlocks += more;
            case ACTIVE_BYTES -> activeBytes += more;
            case REQUESTED_BYTES -> requestedBytes += more;
            case SPLIT_BLOCKS -> splitBlocks += more;
            case SPLIT_BYTES -> splitBytes += more;
            case OVERSIZE -> oversize += more;
        }
    }

    /** A block becomes allocated and active in one step, so that is counted once. */
    long added(Quantity quantity) {
        return switch (quantity) {
            case ALLOCATIONS, ACTIVE_BLOCKS -> addedBlocks;
            case ALLOCATED_BYTES, ACTIVE_BYTES -> addedBytes;
            case REQUESTED_BYTES -> addedRequested;
            case SPLIT_BLOCKS -> addedSplitBlocks;
            case SPLIT_BYTES -> addedSplitBytes;
            case OVERSIZE -> addedOversize;
        };
    }

    void clear() {
        allocations = allocatedBytes = requestedBytes = splitBlocks = splitBytes = oversize = 0;
        activeBlocks = activeBytes = 0;
        addedBlocks = addedBytes = addedRequested = addedSplitBlocks = addedSplitBytes = addedOversize = 0;
    }
}
