package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats;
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
 * The streams that hold memory, their stripes, and the statistics over all of them.
 *
 * <p>A stripe becomes <em>active</em> when its lock is taken. One that has done nothing between two visits leaves its
 * tallies to the {@link Accounts} and is not visited again, so the cost of a visit follows the work since the last, not the
 * number of streams.
 *
 * <p>Only {@link #activate} may be called with a stream's lock held.
 */
final class Ledger {
    /** So few stripes stay active whatever they do, since coming back costs more than a visit. */
    private static final int ALWAYS_ACTIVE = 4;

    /** The most streams on the common stripe. */
    private static final int MOST_IN_COMMON = 8;

    final DriverCounts driver = new DriverCounts();

    private final SpinLock lock = new SpinLock();
    private final Stripe common = new Stripe(this);

    /** Changes only under the device's lock as well, so either lock is enough to read it. */
    private final Set<StreamCache> members = new LinkedHashSet<>();

    private final List<Stripe> active = new ArrayList<>();
    private final Queue<Stripe> arriving = new ConcurrentLinkedQueue<>();
    private final Accounts accounts = new Accounts(active);

    /** For each size, how many inactive stripes have it as their largest free block. */
    private final NavigableMap<Long, Integer> largestOfInactive = new TreeMap<>();

    /** Moves a new stream, which no other thread knows yet, to the common stripe if that has room. */
    void admit(StreamCache stream) {
        common.lock.lock();
        try {
            if (common.streams.size() < MOST_IN_COMMON) {
                stream.moveTo(common);
            }
        } finally {
            common.lock.unlock();
        }
    }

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
        if (members.contains(stream)) {
            return;
        }
        lock.lock();
        try {
            members.add(stream);
        } finally {
            lock.unlock();
        }
    }

    /** Lets go of a stream that has no segment left, and keeps its part in the totals. Called as enrol is. */
    void retire(StreamCache stream) {
        lock.lock();
        common.lock.lock();
        try {
            members.remove(stream);
            common.streams.remove(stream);
        } finally {
            common.lock.unlock();
            lock.unlock();
        }
        settle();
    }

    /** The caller holds the stripe's lock, and has changed no tally yet. */
    void activate(Stripe stripe) {
        arriving.add(stripe);
    }

    /** Covers a stripe's overdrawn rooms. While the reserve lasts, the other stripes are left alone. */
    void settle(Stripe stripe) {
        lock.lock();
        try {
            if (active.size() > ALWAYS_ACTIVE && coverFromReserve(stripe)) {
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

    private boolean coverFromReserve(Stripe stripe) {
        stripe.lock.lock();
        try {
            stripe.overdrawn = !accounts.coverFromReserve(stripe);
            return !stripe.overdrawn;
        } finally {
            stripe.lock.unlock();
        }
    }

    MemoryStats stats(long maxSplitSize) {
        lock.lock();
        try {
            while (true) {
                lockActive();
                try {
                    DriverCounts.Totals totals = driver.totals();
                    // A stripe that arrived meanwhile may be in those totals already.
                    if (arriving.isEmpty()) {
                        return accounts.statistics(totals, maxSplitSize);
                    }
                } finally {
                    unlockActive();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    long largestFreeBlock() {
        LongAccumulator largest = new LongAccumulator(Math::max, 0);
        visit(() -> {
            largest.accumulate(largestOfInactive.isEmpty() ? 0 : largestOfInactive.lastKey());
            active.forEach(stripe -> largest.accumulate(stripe.largestFreeBlock()));
        });
        return largest.get();
    }

    void resetPeaks() {
        visit(accounts::resetPeaks);
        driver.resetPeaks();
    }

    void resetTotals() {
        visit(accounts::resetTotals);
        driver.resetTotals();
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

    /** Stops the active stripes, and leaves none of them overdrawn. */
    private void lockActive() {
        for (Stripe stripe = arriving.poll(); stripe != null; stripe = arriving.poll()) {
            active.add(stripe);
            largestOfInactive.computeIfPresent(
                    stripe.largestWhenInactive, (size, count) -> count == 1 ? null : count - 1);
        }
        for (int i = 0; i < active.size(); i++) {
            active.get(i).lock.lock();
        }
        for (int i = 0; i < active.size(); i++) {
            Stripe stripe = active.get(i);
            if (stripe.overdrawn) {
                stripe.overdrawn = false;
                accounts.cover(stripe);
            }
        }
    }

    private void unlockActive() {
        boolean crowded = active.size() > ALWAYS_ACTIVE;
        for (int i = active.size() - 1; i >= 0; i--) {
            Stripe stripe = active.get(i);
            if (stripe.isForgotten() || (crowded && stripe.activity == Stripe.QUIET)) {
                deactivate(stripe);
                active.set(i, active.get(active.size() - 1));
                active.remove(active.size() - 1);
            } else if (crowded) {
                stripe.activity = Stripe.QUIET;
            }
            stripe.lock.unlock();
        }
    }

    private void deactivate(Stripe stripe) {
        accounts.takeOver(stripe);
        stripe.activity = Stripe.INACTIVE;
        stripe.largestWhenInactive = stripe.largestFreeBlock();
        if (stripe.largestWhenInactive > 0) {
            largestOfInactive.merge(stripe.largestWhenInactive, 1, Integer::sum);
        }
    }

    /** Stops every stream that holds memory, and returns their stripes for {@link #unlockAll}. */
    List<Stripe> lockAll() {
        lock.lock();
        Set<Stripe> locked = new LinkedHashSet<>();
        for (StreamCache stream : members) {
            // A stream may move until its stripe is locked.
            for (Stripe stripe = stream.stripe(); locked.add(stripe); stripe = stream.stripe()) {
                stripe.lock.lock();
                stripe.noteUse();
            }
        }
        return List.copyOf(locked);
    }

    /** Returns the streams that {@link #lockAll} has stopped. */
    List<StreamCache> lockedStreams() {
        return List.copyOf(members);
    }

    void unlockAll(List<Stripe> locked) {
        locked.forEach(stripe -> stripe.lock.unlock());
        lock.unlock();
        settle();
    }
}
