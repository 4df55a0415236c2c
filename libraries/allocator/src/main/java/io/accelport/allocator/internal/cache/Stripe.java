package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.List;

/**
 * A lock, and the tallies of the streams that it guards. Most stripes have one stream. A device's first few streams start
 * on a common stripe, since one thread often drives them all, and tallies that are not divided never have to borrow
 * room. A stream that finds the common lock taken moves to a stripe of its own; see {@link StreamCache#lock}.
 */
final class Stripe {
    /** The values of {@link #activity}: unknown to the {@link Ledger}, and unused or used since its last visit. */
    static final int INACTIVE = 0;

    static final int QUIET = 1;
    static final int BUSY = 2;

    final SpinLock lock = new SpinLock();
    final Tally all = new Tally();
    final Tally small = new Tally();
    final Tally large = new Tally();
    final List<StreamCache> streams = new ArrayList<>(1);

    /** A tally has gone past its share of a peak, so the {@link Ledger} must settle once the lock is released. */
    boolean overdrawn;

    int activity = INACTIVE;

    /** Its largest free block when it last became inactive. The ledger's lock guards it. */
    long largestWhenInactive;

    private final Ledger ledger;

    Stripe(Ledger ledger) {
        this.ledger = ledger;
    }

    /** The caller has just taken the lock, and may change a tally or a pool next. */
    void noteUse() {
        if (activity != BUSY) {
            if (activity == INACTIVE) {
                ledger.activate(this);
            }
            activity = BUSY;
        }
    }

    /** The caller holds no other stripe's lock. */
    void unlock() {
        boolean settle = overdrawn;
        lock.unlock();
        if (settle) {
            ledger.settle(this);
        }
    }

    /** The caller holds the lock, as for the next one. */
    long largestFreeBlock() {
        return streams.stream().mapToLong(StreamCache::largestFreeBlock).max().orElse(0);
    }

    boolean isForgotten() {
        for (int i = 0; i < streams.size(); i++) {
            if (!streams.get(i).forgotten) {
                return false;
            }
        }
        return true;
    }
}
