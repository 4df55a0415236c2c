package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.MemoryStats.PooledStat;
import io.accelport.allocator.MemoryStats.Stat;
import io.accelport.allocator.internal.cache.Tally.Quantity;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Adds up the stripes' tallies, and shares the room below each peak out among them. For each quantity, current = peak - the
 * reserve - the sum of the active stripes' rooms. The caller holds the {@link Ledger}'s lock, and the lock of each stripe
 * that is touched.
 */
final class Accounts {
    private static final int ALL = 0;
    private static final int SMALL = 1;
    private static final int LARGE = 2;
    private static final int GROUPS = 3;

    private final List<Stripe> active;
    private final Account[][] accounts = new Account[GROUPS][];

    Accounts(List<Stripe> active) {
        this.active = active;
        Arrays.setAll(
                accounts,
                group -> Arrays.stream(Quantity.values())
                        .map(quantity -> new Account(group, quantity))
                        .toArray(Account[]::new));
    }

    /** Leaves none of a stripe's rooms negative. */
    void cover(Stripe debtor) {
        for (int group = 0; group < GROUPS; group++) {
            Tally tally = tally(debtor, group);
            for (int debts = tally.debts(); debts != 0; debts &= debts - 1) {
                accounts[group][Integer.numberOfTrailingZeros(debts)].cover(tally);
            }
        }
    }

    /** Touches no other stripe, and tells whether that was enough. */
    boolean coverFromReserve(Stripe debtor) {
        boolean covered = true;
        for (int group = 0; group < GROUPS; group++) {
            Tally tally = tally(debtor, group);
            for (int debts = tally.debts(); debts != 0; debts &= debts - 1) {
                covered &= accounts[group][Integer.numberOfTrailingZeros(debts)].drawOnReserve(tally) >= 0;
            }
        }
        return covered;
    }

    /** Empties the tallies of a stripe that is becoming inactive. */
    void takeOver(Stripe stripe) {
        forEach(account -> account.takeOver(stripe));
        stripe.all.clear();
        stripe.small.clear();
        stripe.large.clear();
    }

    void resetPeaks() {
        forEach(Account::resetPeak);
    }

    void resetTotals() {
        forEach(Account::resetTotals);
    }

    MemoryStats statistics(DriverCounts.Totals totals, long maxSplitSize) {
        return new Statistics(
                pooled(Quantity.REQUESTED_BYTES),
                pooled(Quantity.ALLOCATED_BYTES),
                pooled(Quantity.ACTIVE_BYTES),
                totals.reservedBytes(),
                pooled(Quantity.SPLIT_BYTES),
                pooled(Quantity.ALLOCATIONS),
                pooled(Quantity.ACTIVE_BLOCKS),
                pooled(Quantity.SPLIT_BLOCKS),
                totals.segments(),
                stat(ALL, Quantity.OVERSIZE),
                totals.oversizeSegments(),
                totals.count(DriverCounts.Count.ALLOCATIONS),
                totals.count(DriverCounts.Count.FREES),
                totals.count(DriverCounts.Count.PAGE_MAPS),
                totals.count(DriverCounts.Count.RETRIES),
                totals.count(DriverCounts.Count.OUT_OF_MEMORY),
                totals.count(DriverCounts.Count.SYNCHRONIZATIONS),
                maxSplitSize);
    }

    private PooledStat pooled(Quantity quantity) {
        return Statistics.Pooled.of(stat(ALL, quantity), stat(SMALL, quantity), stat(LARGE, quantity));
    }

    @SuppressWarnings("EnumOrdinal") // The array was filled in that order.
    private Stat stat(int group, Quantity quantity) {
        return accounts[group][quantity.ordinal()].stat();
    }

    private void forEach(Consumer<Account> action) {
        for (Account[] group : accounts) {
            for (Account account : group) {
                action.accept(account);
            }
        }
    }

    private static Tally tally(Stripe stripe, int group) {
        return group == ALL ? stripe.all : group == SMALL ? stripe.small : stripe.large;
    }

    /** Half of the surplus comes along, so that a growing stripe is not back at once. */
    private static long share(long spare, long needed) {
        return spare - ((Masks.positive(spare - needed) + 1) >> 1);
    }

    /** One quantity of one group of pools. */
    private final class Account {
        private final int group;
        private final Quantity quantity;
        private long peak;
        private long reserve;

        /** What to add to the active stripes' totals, for those that have left and for resets. */
        private long addedOffset;

        private long currentAtReset;

        Account(int group, Quantity quantity) {
            this.group = group;
            this.quantity = quantity;
        }

        /** Takes room from the reserve and the other stripes, and raises the peak by what they cannot give. */
        void cover(Tally debtor) {
            long before = drawOnReserve(debtor);
            long room = before;
            for (int i = 0; i < active.size() && room < 0; i++) {
                Tally donor = tally(active.get(i), group);
                long taken = share(Masks.positive(donor.room(quantity)), -room);
                donor.addRoom(quantity, -taken);
                room += taken;
            }
            peak += Masks.positive(-room);
            debtor.addRoom(quantity, Masks.positive(room) - before);
        }

        /** Returns the room that an overdrawn tally has afterwards. */
        long drawOnReserve(Tally debtor) {
            long room = debtor.room(quantity);
            long taken = share(reserve, -room);
            reserve -= taken;
            debtor.addRoom(quantity, taken);
            return room + taken;
        }

        void takeOver(Stripe stripe) {
            reserve += tally(stripe, group).room(quantity);
            addedOffset += added(stripe);
        }

        void resetPeak() {
            peak = stat().current();
            reserve = 0;
            for (Stripe stripe : active) {
                Tally tally = tally(stripe, group);
                tally.addRoom(quantity, -tally.room(quantity));
            }
        }

        void resetTotals() {
            Stat stat = stat();
            addedOffset -= stat.added();
            currentAtReset = stat.current();
        }

        Stat stat() {
            long current = peak - reserve;
            long added = addedOffset;
            for (Stripe stripe : active) {
                current -= tally(stripe, group).room(quantity);
                added += added(stripe);
            }
            return new Statistics.Value(current, peak, added, added - (current - currentAtReset));
        }

        private long added(Stripe stripe) {
            long own = tally(stripe, group).added(quantity);
            return group == ALL ? own + stripe.small.added(quantity) + stripe.large.added(quantity) : own;
        }
    }
}
