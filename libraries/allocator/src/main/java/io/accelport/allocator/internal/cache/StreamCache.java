package io.accelport.allocator.internal.cache;

import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory that belongs to one stream, and the lock that guards it. Its holder only passes it back. */
public final class StreamCache {
    final DeviceState device;
    final long handle;
    final SpinLock lock = new SpinLock();
    final Tally all = new Tally();
    final Tally small = new Tally();
    final Tally large = new Tally();

    /** The events on this stream that other streams' freed blocks wait for. Guarded by {@link PendingFrees}. */
    final EventQueue events = new EventQueue();

    /** A tally has gone past its share of a peak, so the {@link Ledger} must settle once the lock is released. */
    boolean overdrawn;

    volatile boolean forgotten;

    private final BlockPool smallPool;
    private final BlockPool largePool;
    private @Nullable BlockPool stitchedPool;
    private final Map<PrivatePool, List<BlockPool>> privatePools = new LinkedHashMap<>();

    StreamCache(DeviceState device, long handle) {
        this.device = device;
        this.handle = handle;
        this.smallPool = new BlockPool(this, null, PoolKind.SMALL);
        this.largePool = new BlockPool(this, null, PoolKind.LARGE);
    }

    /** Returns the pool that serves a request; the caller holds the lock. Private pools are never stitched. */
    BlockPool poolFor(@Nullable PrivatePool owner, long size, SizeRules rules) {
        if (!rules.stitches || owner != null) {
            return pool(owner, rules.isSmall(size));
        }
        if (stitchedPool == null) {
            stitchedPool = new BlockPool(this, null, PoolKind.STITCHED);
        }
        return stitchedPool;
    }

    /** Returns one of its unstitched pools; the caller holds the lock. */
    BlockPool pool(@Nullable PrivatePool owner, boolean isSmall) {
        if (owner == null) {
            return isSmall ? smallPool : largePool;
        }
        return privatePools
                .computeIfAbsent(
                        owner,
                        key -> List.of(
                                new BlockPool(this, key, PoolKind.SMALL), new BlockPool(this, key, PoolKind.LARGE)))
                .get(isSmall ? 0 : 1);
    }

    /** Returns all its pools; the caller holds the lock. */
    List<BlockPool> pools() {
        List<BlockPool> pools = new ArrayList<>(List.of(largePool, smallPool));
        if (stitchedPool != null) {
            pools.add(stitchedPool);
        }
        privatePools.values().forEach(pools::addAll);
        return pools;
    }

    /** Drops what is left of private pools that nobody uses; the caller holds this lock and the device's. */
    void dropEmptyPools() {
        privatePools
                .entrySet()
                .removeIf(entry -> entry.getKey().uses == 0
                        && entry.getValue().stream().allMatch(pool -> pool.segments.isEmpty()));
    }

    void requireUsable() {
        device.requireOpen();
        if (forgotten) {
            throw new BadArgumentException("This stream of " + device.driver.device() + " has been released.");
        }
    }

    void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    <T extends @Nullable Object> T compute(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }
}
