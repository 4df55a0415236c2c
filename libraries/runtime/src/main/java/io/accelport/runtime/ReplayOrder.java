package io.accelport.runtime;

import io.accelport.allocator.PoolId;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.DriverStream.Checkout;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Chains the replays that share scratch memory: each comes after the one before, whatever their streams. */
final class ReplayOrder {
    /** The orders of one device's shared pools. Its monitor guards the map and the counts of graphs. */
    private static final class OfPools {
        final Map<PoolId, ReplayOrder> orders = new HashMap<>();
    }

    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Checkout last;
    private @Nullable OfPools sharedIn;
    private int graphs;

    /** Returns the order of a pool, which the caller must {@link #leave}. */
    static ReplayOrder ofPool(DeviceContext context, PoolId pool) {
        OfPools all = context.part(OfPools.class, unused -> new OfPools());
        synchronized (all) {
            ReplayOrder order = all.orders.computeIfAbsent(pool, unused -> new ReplayOrder());
            order.sharedIn = all;
            order.graphs++;
            return order;
        }
    }

    void leave() {
        OfPools all = sharedIn;
        if (all != null) {
            synchronized (all) {
                if (--graphs == 0) {
                    all.orders.values().remove(this);
                }
            }
        }
    }

    /** Puts a stream's coming work last in the chain, and keeps other replays out until {@link #end}. */
    void begin(DriverStream stream) {
        lock.lock();
        try {
            Checkout before = last;
            if (before != stream.checkout()) {
                if (before != null && !before.isOver()) {
                    stream.waitFor(before.driverStream());
                }
                last = stream.checkout();
            }
        } catch (Throwable e) {
            lock.unlock();
            throw e;
        }
    }

    void end() {
        lock.unlock();
    }

    /** Blocks until every replay so far has finished. */
    void await() {
        Checkout before = last;
        if (before != null && !before.isOver() && before.driverStream().pin()) {
            try {
                before.driverStream().synchronize();
            } finally {
                before.driverStream().unpin();
            }
        }
    }
}
