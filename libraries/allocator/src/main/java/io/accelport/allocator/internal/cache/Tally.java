package io.accelport.allocator.internal.cache;

import java.util.Arrays;

/**
 * One stream's part in the statistics that change with every block.
 *
 * <p>It keeps not a quantity but its <em>room</em>: this stream's share of the distance from the quantity up to its peak.
 * While no room is negative no peak can have been passed, so streams count without touching anything shared. Each method
 * that can use room up returns a number that is negative if it did; see {@link Ledger#settle}.
 *
 * <p>A room is stored as a <em>limit</em> on the total ever added, so that each change writes one cell. The active
 * quantities differ from the allocated ones only by pending blocks, so their cells hold just the difference in room.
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

    private static final int TO_ACTIVE = ACTIVE_BLOCKS - ALLOCATIONS;

    // Unused cells on both sides keep other streams' objects off these cache lines.
    private static final int LIMIT = 6;
    private static final int ADDED = LIMIT + QUANTITIES;

    private final long[] cells = new long[ADDED + QUANTITIES + LIMIT];

    long handOut(long size, long requested) {
        long[] c = cells;
        long requestedRoom = c[LIMIT + REQUESTED_BYTES] - (c[ADDED + REQUESTED_BYTES] += requested);
        long bytesRoom = c[LIMIT + ALLOCATED_BYTES] - (c[ADDED + ALLOCATED_BYTES] += size);
        long blocksRoom = c[LIMIT + ALLOCATIONS] - ++c[ADDED + ALLOCATIONS];
        return requestedRoom
                | bytesRoom
                | blocksRoom
                | (bytesRoom + c[LIMIT + ACTIVE_BYTES])
                | (blocksRoom + c[LIMIT + ACTIVE_BLOCKS]);
    }

    /** Does {@link #freeRequested} and {@link #freeCompleted} in one step. */
    void free(long size, long requested) {
        cells[LIMIT + REQUESTED_BYTES] += requested;
        cells[LIMIT + ALLOCATED_BYTES] += size;
        cells[LIMIT + ALLOCATIONS]++;
    }

    void freeRequested(long size) {
        free(size, 0);
        cells[LIMIT + ACTIVE_BYTES] -= size;
        cells[LIMIT + ACTIVE_BLOCKS]--;
    }

    void freeCompleted(long size, long requested) {
        cells[LIMIT + REQUESTED_BYTES] += requested;
        cells[LIMIT + ACTIVE_BYTES] += size;
        cells[LIMIT + ACTIVE_BLOCKS]++;
    }

    /** For a quantity that is neither allocated nor active. */
    long change(int quantity, long amount) {
        if (amount > 0) {
            return cells[LIMIT + quantity] - (cells[ADDED + quantity] += amount);
        }
        cells[LIMIT + quantity] -= amount;
        return 0;
    }

    /** Does not branch, since which quantity is asked for cannot be predicted. */
    long room(int quantity) {
        int base = baseOf(quantity);
        return cells[LIMIT + base] - cells[ADDED + base] + (cells[LIMIT + quantity] & -isActive(quantity));
    }

    /** Returns a bit for each quantity whose room is negative. */
    int debts() {
        long[] c = cells;
        long blocksRoom = c[LIMIT + ALLOCATIONS] - c[ADDED + ALLOCATIONS];
        long bytesRoom = c[LIMIT + ALLOCATED_BYTES] - c[ADDED + ALLOCATED_BYTES];
        return debt(blocksRoom, ALLOCATIONS)
                | debt(bytesRoom, ALLOCATED_BYTES)
                | debt(blocksRoom + c[LIMIT + ACTIVE_BLOCKS], ACTIVE_BLOCKS)
                | debt(bytesRoom + c[LIMIT + ACTIVE_BYTES], ACTIVE_BYTES)
                | debt(room(REQUESTED_BYTES), REQUESTED_BYTES)
                | debt(room(SPLIT_BLOCKS), SPLIT_BLOCKS)
                | debt(room(SPLIT_BYTES), SPLIT_BYTES)
                | debt(room(OVERSIZE), OVERSIZE);
    }

    private static int debt(long room, int quantity) {
        return (int) (room >>> 63) << quantity;
    }

    void clear() {
        Arrays.fill(cells, 0);
    }

    void addRoom(int quantity, long more) {
        cells[LIMIT + quantity] += more;
        // An active quantity's room is stored relative to the allocated one's, and must stay as it is.
        cells[LIMIT + quantity + TO_ACTIVE] -= more & -isActive(quantity + TO_ACTIVE);
    }

    long added(int quantity) {
        return cells[ADDED + baseOf(quantity)];
    }

    /** A block becomes allocated and active in one step, so that is counted once. */
    private static int baseOf(int quantity) {
        return quantity - TO_ACTIVE * isActive(quantity);
    }

    /** Returns 1 or 0. */
    private static int isActive(int quantity) {
        return (((1 << ACTIVE_BLOCKS) | (1 << ACTIVE_BYTES)) >> quantity) & 1;
    }
}
