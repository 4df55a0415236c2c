package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.MemoryStats.PooledStat;
import io.accelport.allocator.MemoryStats.Stat;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * The streams that hold memory, and the statistics over all of them.
 *
 * <p>For each quantity, current = peak - the reserve - the sum of the <em>active</em> streams' rooms (see {@link Tally}).
 * A stream becomes active when its lock is taken. One that has done nothing between two visits leaves its room to the
 * reserve and is not visited again, so the cost of a visit follows the work since the last, not the number of streams.
 *
 * <p>Only {@link #activate} may be called with a stream's lock held.
 */
final class Ledger {
    private static final int ALL = 0;
    private static final int SMALL = 1;
    private static final int LARGE = 2;
    private static final int GROUPS = 3;

    /** So few streams stay active whatever they do, since coming back costs more than a visit. */
    private static final int ALWAYS_ACTIVE = 4;

    final DriverCounts driver = new DriverCounts();

    private final SpinLock lock = new SpinLock();
    private final Set<StreamCache> members = new LinkedHashSet<>();
    private final List<StreamCache> active = new ArrayList<>();
    private final Queue<StreamCache> arriving = new ConcurrentLinkedQueue<>();
    private final long[][] peaks = new long[GROUPS][Tally.QUANTITIES];
    private final long[][] reserve = new long[GROUPS][Tally.QUANTITIES];

    /** What to add to the active streams' totals, for those that have left and for resets. */
    private final long[][] addedOffsets = new long[GROUPS][Tally.QUANTITIES];

    private final long[][] currentAtReset = new long[GROUPS][Tally.QUANTITIES];

    /** For each size, how many inactive streams have it as their largest free block. */
    private final NavigableMap<Long, Integer> largestOfInactive = new TreeMap<>();

    /** Returns the streams that may hold memory. */
    List<StreamCache> streams() {
        lock.lock();
        try {
            return List.copyOf(members);
        } finally {
            lock.unlock();
        }
    }

    /** Takes in a stream before it gets a segment. The caller holds the device's lock. */
    void enrol(StreamCache stream) {
        lock.lock();
        try {
            members.add(stream);
        } finally {
            lock.unlock();
        }
    }

    /** Lets go of a stream that has no segment left, and keeps its part in the totals. */
    void retire(StreamCache stream) {
        lock.lock();
        try {
            members.remove(stream);
        } finally {
            lock.unlock();
        }
        settle();
    }

    /** The caller holds the stream's lock, and has changed no tally yet. */
    void activate(StreamCache stream) {
        arriving.add(stream);
    }

    /** Covers a stream's overdrawn rooms. While the reserve lasts, the other streams are left alone. */
    void settle(StreamCache stream) {
        lock.lock();
        try {
            if (active.size() > ALWAYS_ACTIVE && coverFromReserve(stream)) {
                return;
            }
            lockActive();
            unlockActive();
        } finally {
            lock.unlock();
        }
    }

    private void settle() {
        visit(() -> {});
    }

    private boolean coverFromReserve(StreamCache stream) {
        stream.lock.lock();
        try {
            long worst = 0;
            for (int group = 0; group < GROUPS; group++) {
                for (int quantity = 0; quantity < Tally.QUANTITIES; quantity++) {
                    Tally tally = tally(stream, group);
                    worst |= drawOnReserve(tally.room(quantity), tally, group, quantity);
                }
            }
            stream.overdrawn = worst < 0;
            return worst >= 0;
        } finally {
            stream.lock.unlock();
        }
    }

    MemoryStats stats(long maxSplitSize) {
        lock.lock();
        try {
            while (true) {
                lockActive();
                try {
                    DriverCounts.Totals totals = driver.totals();
                    // A stream that arrived meanwhile may be in those totals already.
                    if (arriving.isEmpty()) {
                        return statistics(totals, maxSplitSize);
                    }
                } finally {
                    unlockActive();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private MemoryStats statistics(DriverCounts.Totals totals, long maxSplitSize) {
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
    }

    long largestFreeBlock() {
        LongAccumulator largest = new LongAccumulator(Math::max, 0);
        visit(() -> {
            largest.accumulate(largestOfInactive.isEmpty() ? 0 : largestOfInactive.lastKey());
            active.forEach(stream -> largest.accumulate(stream.largestFreeBlock()));
        });
        return largest.get();
    }

    void resetPeaks() {
        visit(() -> forEachQuantity((group, quantity) -> {
            peaks[group][quantity] = stat(group, quantity).current();
            reserve[group][quantity] = 0;
            for (StreamCache stream : active) {
                Tally tally = tally(stream, group);
                tally.addRoom(quantity, -tally.room(quantity));
            }
        }));
        driver.resetPeaks();
    }

    void resetTotals() {
        visit(() -> forEachQuantity((group, quantity) -> {
            Stat stat = stat(group, quantity);
            addedOffsets[group][quantity] -= stat.added();
            currentAtReset[group][quantity] = stat.current();
        }));
        driver.resetTotals();
    }

    private interface QuantityAction {
        void apply(int group, int quantity);
    }

    private static void forEachQuantity(QuantityAction action) {
        for (int group = 0; group < GROUPS; group++) {
            for (int quantity = 0; quantity < Tally.QUANTITIES; quantity++) {
                action.apply(group, quantity);
            }
        }
    }

    private void visit(Runnable action) {
        lock.lock();
        try {
            lockActive();
            try {
                action.run();
            } finally {
                unlockActive();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Stops the active streams, and leaves none of them overdrawn. */
    private void lockActive() {
        for (StreamCache stream = arriving.poll(); stream != null; stream = arriving.poll()) {
            active.add(stream);
            largestOfInactive.computeIfPresent(
                    stream.largestWhenInactive, (size, count) -> count == 1 ? null : count - 1);
        }
        for (int i = 0; i < active.size(); i++) {
            active.get(i).lock.lock();
        }
        for (int i = 0; i < active.size(); i++) {
            StreamCache stream = active.get(i);
            if (stream.overdrawn) {
                stream.overdrawn = false;
                cover(stream.all, ALL);
                cover(stream.small, SMALL);
                cover(stream.large, LARGE);
            }
        }
    }

    private void unlockActive() {
        boolean crowded = active.size() > ALWAYS_ACTIVE;
        for (int i = active.size() - 1; i >= 0; i--) {
            StreamCache stream = active.get(i);
            if (stream.forgotten || (crowded && stream.activity == StreamCache.QUIET)) {
                deactivate(stream);
                active.set(i, active.get(active.size() - 1));
                active.remove(active.size() - 1);
            } else if (crowded) {
                stream.activity = StreamCache.QUIET;
            }
            stream.lock.unlock();
        }
    }

    private void deactivate(StreamCache stream) {
        forEachQuantity((group, quantity) -> {
            reserve[group][quantity] += tally(stream, group).room(quantity);
            addedOffsets[group][quantity] += tally(stream, group).added(quantity);
        });
        stream.all.clear();
        stream.small.clear();
        stream.large.clear();
        stream.activity = StreamCache.INACTIVE;
        stream.largestWhenInactive = stream.largestFreeBlock();
        if (stream.largestWhenInactive > 0) {
            largestOfInactive.merge(stream.largestWhenInactive, 1, Integer::sum);
        }
    }

    private void cover(Tally debtor, int group) {
        for (int debts = debtor.debts(); debts != 0; debts &= debts - 1) {
            cover(debtor, group, Integer.numberOfTrailingZeros(debts));
        }
    }

    /** Takes room from the reserve and the other streams, and raises the peak by what they cannot give. */
    private void cover(Tally debtor, int group, int quantity) {
        long before = drawOnReserve(debtor.room(quantity), debtor, group, quantity);
        long room = before;
        for (int i = 0; i < active.size(); i++) {
            Tally donor = tally(active.get(i), group);
            long taken = share(positive(donor.room(quantity)), positive(-room)) & (room >> 63);
            donor.addRoom(quantity, -taken);
            room += taken;
        }
        peaks[group][quantity] += positive(-room);
        debtor.addRoom(quantity, positive(room) - before);
    }

    /** Without a branch, which would be mispredicted half the time and cost more than all of the arithmetic. */
    private static long positive(long value) {
        return value & ~(value >> 63);
    }

    /** Returns the room that the tally has afterwards. */
    private long drawOnReserve(long room, Tally tally, int group, int quantity) {
        if (room >= 0 || reserve[group][quantity] == 0) {
            return room;
        }
        long taken = share(reserve[group][quantity], -room);
        reserve[group][quantity] -= taken;
        tally.addRoom(quantity, taken);
        return room + taken;
    }

    /** Half of the surplus comes along, so that a growing stream is not back at once. */
    private static long share(long spare, long needed) {
        return spare - ((positive(spare - needed) + 1) >> 1);
    }

    private static Tally tally(StreamCache stream, int group) {
        return group == ALL ? stream.all : group == SMALL ? stream.small : stream.large;
    }

    private PooledStat pooled(int quantity) {
        return Statistics.Pooled.of(stat(ALL, quantity), stat(SMALL, quantity), stat(LARGE, quantity));
    }

    private Stat stat(int group, int quantity) {
        long current = peaks[group][quantity] - reserve[group][quantity];
        long added = addedOffsets[group][quantity];
        for (StreamCache stream : active) {
            current -= tally(stream, group).room(quantity);
            added += tally(stream, group).added(quantity);
        }
        long removed = added - (current - currentAtReset[group][quantity]);
        return new Statistics.Value(current, peaks[group][quantity], added, removed);
    }

    /** Stops every stream that holds memory, and returns them for {@link #unlockAll}. */
    List<StreamCache> lockAll() {
        lock.lock();
        List<StreamCache> all = List.copyOf(members);
        all.forEach(StreamCache::lock);
        return all;
    }

    void unlockAll(List<StreamCache> locked) {
        locked.forEach(stream -> stream.lock.unlock());
        lock.unlock();
        settle();
    }
}
