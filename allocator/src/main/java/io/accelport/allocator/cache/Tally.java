package io.accelport.allocator.cache;

/**
 * One stream's part in the statistics that change with every block.
 *
 * <p>It keeps not a quantity but its <em>room</em>: this stream's share of the distance from the quantity up to its peak.
 * While no room is negative no peak can have been passed, so streams count without touching anything shared. Each method
 * that can use room up returns a number that is negative if it did; see {@link Ledger#settle}.
 */
final class Tally {
    static final int ALLOCATIONS = 0;
    static final int ALLOCATED_BYTES = 1;
    static final int ACTIVE_BLOCKS = 2;
    static final int ACTIVE_BYTES = 3;
    static final int REQUESTED_BYTES = 4;
    static final int SPLIT_BLOCKS = 5;
    static final int SPLIT_BYTES = 6;
    static final int OVERSIZE = 7;
    static final int QUANTITIES = 8;

    // Unused cells on both sides keep other streams' objects off these cache lines.
    private static final int ROOM = 6;
    private static final int ADDED = ROOM + QUANTITIES;

    private final long[] cells = new long[ADDED + QUANTITIES + ROOM];

    long handOut(long size, long requested) {
        long[] c = cells;
        c[ADDED + REQUESTED_BYTES] += requested;
        c[ADDED + ALLOCATED_BYTES] += size;
        c[ADDED + ALLOCATIONS]++;
        c[ROOM + ALLOCATIONS]--;
        c[ROOM + ALLOCATED_BYTES] -= size;
        c[ROOM + ACTIVE_BLOCKS]--;
        c[ROOM + ACTIVE_BYTES] -= size;
        c[ROOM + REQUESTED_BYTES] -= requested;
        return c[ROOM + ALLOCATIONS]
                | c[ROOM + ALLOCATED_BYTES]
                | c[ROOM + ACTIVE_BLOCKS]
                | c[ROOM + ACTIVE_BYTES]
                | c[ROOM + REQUESTED_BYTES];
    }

    void freeRequested(long size) {
        cells[ROOM + ALLOCATED_BYTES] += size;
        cells[ROOM + ALLOCATIONS]++;
    }

    void freeCompleted(long size, long requested) {
        cells[ROOM + REQUESTED_BYTES] += requested;
        cells[ROOM + ACTIVE_BYTES] += size;
        cells[ROOM + ACTIVE_BLOCKS]++;
    }

    long change(int quantity, long amount) {
        cells[ADDED + quantity] += amount & ~(amount >> 63);
        cells[ROOM + quantity] -= amount;
        return cells[ROOM + quantity];
    }

    long room(int quantity) {
        return cells[ROOM + quantity];
    }

    void setRoom(int quantity, long room) {
        cells[ROOM + quantity] = room;
    }

    long added(int quantity) {
        // A block becomes allocated and active in one step, so that is counted once.
        int counted = quantity == ACTIVE_BLOCKS ? ALLOCATIONS : quantity == ACTIVE_BYTES ? ALLOCATED_BYTES : quantity;
        return cells[ADDED + counted];
    }
}
