package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.MemoryStats.PooledStat;
import io.accelport.allocator.MemoryStats.Stat;
import java.util.Arrays;
import java.util.List;

/**
 * The streams that hold memory, and the statistics over all of them.
 *
 * <p>For each quantity, current = peak - the sum of the streams' rooms (see {@link Tally}). No method here may be called
 * with a stream's lock held.
 */
final class Ledger {
    private static final int ALL = 0;
    private static final int SMALL = 1;
    private static final int LARGE = 2;
    private static final int GROUPS = 3;

    final DriverCounts driver = new DriverCounts();

    private final SpinLock lock = new SpinLock();
    private volatile List<StreamCache> streams = List.of();
    private StreamCache[] members = {};
    /** For each group, the members' tallies. */
    private final Tally[][] tallies = new Tally[GROUPS][0];

    private final long[][] peaks = new long[GROUPS][Tally.QUANTITIES];
    /** What to add to the members' totals, for streams that have left and for resets. */
    private final long[][] addedOffsets = new long[GROUPS][Tally.QUANTITIES];

    private final long[][] currentAtReset = new long[GROUPS][Tally.QUANTITIES];

    List<StreamCache> streams() {
        return streams;
    }

    /** Takes in a stream before it gets its first segment. The caller holds the device's lock. */
    void enrol(StreamCache stream) {
        if (streams.contains(stream)) {
            return;
        }
        lock.lock();
        try {
            StreamCache[] more = Arrays.copyOf(members, members.length + 1);
            more[members.length] = stream;
            setMembers(more);
        } finally {
            lock.unlock();
        }
    }

    /** Lets go of a stream that has no segment left, and keeps its part in the totals. */
    void retire(StreamCache stream) {
        StreamCache[] locked = lockAll();
        try {
            balance();
            Tally[] leaving = {stream.all, stream.small, stream.large};
            setMembers(Arrays.stream(members).filter(other -> other != stream).toArray(StreamCache[]::new));
            if (members.length == 0) {
                // Someone must keep the room.
                setMembers(new StreamCache[] {new StreamCache(stream.device, stream.handle)});
            }
            for (int group = 0; group < GROUPS; group++) {
                Tally heir = tallies[group][0];
                for (int quantity = 0; quantity < Tally.QUANTITIES; quantity++) {
                    heir.setRoom(quantity, heir.room(quantity) + leaving[group].room(quantity));
                    addedOffsets[group][quantity] += leaving[group].added(quantity);
                }
            }
        } finally {
            unlockAll(locked);
        }
    }

    /** Covers each overdrawn room from the other streams', and raises the peak by what they cannot cover. */
    void settle() {
        StreamCache[] locked = lockAll();
        try {
            balance();
        } finally {
            unlockAll(locked);
        }
    }

    /** Reads the flags without a lock, which is enough: a thread sees those that it set, and settles them itself. */
    void settleIfOverdrawn() {
        for (StreamCache stream : streams) {
            if (stream.overdrawn) {
                settle();
                return;
            }
        }
    }

    MemoryStats stats(long maxSplitSize) {
        StreamCache[] locked = lockAll();
        try {
            balance();
            DriverCounts.Totals totals = driver.totals();
            return new Statistics(
                    pooled(Tally.REQUESTED_BYTES),
                    pooled(Tally.ALLOCATED_BYTES),
                    pooled(Tally.ACTIVE_BYTES),
                    totals.reservedBytes(),
                    pooled(Tally.SPLIT_BYTES),
                    pooled(Tally.ALLOCATIONS),
                    pooled(Tally.ACTIVE_BLOCKS),
                    pooled(Tally.SPLIT_BLOCKS),
                    totals.segments(),
                    stat(ALL, Tally.OVERSIZE),
                    totals.oversizeSegments(),
                    totals.count(DriverCounts.Count.ALLOCATIONS),
                    totals.count(DriverCounts.Count.FREES),
                    totals.count(DriverCounts.Count.PAGE_MAPS),
                    totals.count(DriverCounts.Count.RETRIES),
                    totals.count(DriverCounts.Count.OUT_OF_MEMORY),
                    totals.count(DriverCounts.Count.SYNCHRONIZATIONS),
                    maxSplitSize);
        } finally {
            unlockAll(locked);
        }
    }

    void resetPeaks() {
        forEachQuantity((group, quantity) -> {
            peaks[group][quantity] = stat(group, quantity).current();
            for (Tally tally : tallies[group]) {
                tally.setRoom(quantity, 0);
            }
        });
        driver.resetPeaks();
    }

    void resetTotals() {
        forEachQuantity((group, quantity) -> {
            Stat stat = stat(group, quantity);
            addedOffsets[group][quantity] -= stat.added();
            currentAtReset[group][quantity] = stat.current();
        });
        driver.resetTotals();
    }

    private interface QuantityAction {
        void apply(int group, int quantity);
    }

    private void forEachQuantity(QuantityAction action) {
        StreamCache[] locked = lockAll();
        try {
            balance();
            for (int group = 0; group < GROUPS; group++) {
                for (int quantity = 0; quantity < Tally.QUANTITIES; quantity++) {
                    action.apply(group, quantity);
                }
            }
        } finally {
            unlockAll(locked);
        }
    }

    private void balance() {
        for (int member = 0; member < members.length; member++) {
            if (!members[member].overdrawn) {
                continue;
            }
            members[member].overdrawn = false;
            for (int group = 0; group < GROUPS; group++) {
                Tally debtor = tallies[group][member];
                for (int quantity = 0; quantity < Tally.QUANTITIES; quantity++) {
                    if (debtor.room(quantity) < 0) {
                        cover(debtor, group, quantity);
                    }
                }
            }
        }
    }

    private void cover(Tally debtor, int group, int quantity) {
        long room = debtor.room(quantity);
        for (int i = 0; room < 0 && i < tallies[group].length; i++) {
            Tally donor = tallies[group][i];
            long spare = donor.room(quantity);
            if (spare > 0) {
                // Half of the surplus comes along, so that a growing stream is not back at once.
                long taken = spare <= -room ? spare : -room + (spare + room) / 2;
                donor.setRoom(quantity, spare - taken);
                room += taken;
            }
        }
        peaks[group][quantity] -= Math.min(room, 0);
        debtor.setRoom(quantity, Math.max(room, 0));
    }

    private PooledStat pooled(int quantity) {
        return Statistics.Pooled.of(stat(ALL, quantity), stat(SMALL, quantity), stat(LARGE, quantity));
    }

    private Stat stat(int group, int quantity) {
        long current = peaks[group][quantity];
        long added = addedOffsets[group][quantity];
        for (Tally tally : tallies[group]) {
            current -= tally.room(quantity);
            added += tally.added(quantity);
        }
        long removed = added - (current - currentAtReset[group][quantity]);
        return new Statistics.Value(current, peaks[group][quantity], added, removed);
    }

    private void setMembers(StreamCache[] next) {
        members = next;
        streams = List.of(next);
        tallies[ALL] = Arrays.stream(next).map(stream -> stream.all).toArray(Tally[]::new);
        tallies[SMALL] = Arrays.stream(next).map(stream -> stream.small).toArray(Tally[]::new);
        tallies[LARGE] = Arrays.stream(next).map(stream -> stream.large).toArray(Tally[]::new);
    }

    /** Stops every stream, and returns them for {@link #unlockAll}. */
    StreamCache[] lockAll() {
        lock.lock();
        for (StreamCache stream : members) {
            stream.lock.lock();
        }
        return members;
    }

    void unlockAll(StreamCache[] locked) {
        for (StreamCache stream : locked) {
            stream.lock.unlock();
        }
        lock.unlock();
    }
}
