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
    /** The values of {@link #activity}: unknown to the {@link Ledger}, and unused or used since its last visit. */
    static final int INACTIVE = 0;

    static final int QUIET = 1;
    static final int BUSY = 2;

    final DeviceState device;

    /** The pool that this is the home of, if it stands for no stream. */
    final @Nullable SharedPool shared;

    /** Changes when a new stream takes over the cache of one that was destroyed. */
    volatile long handle;

    final SpinLock lock = new SpinLock();
    final Tally all = new Tally();
    final Tally small = new Tally();
    final Tally large = new Tally();

    /** The events on this stream that other streams' freed blocks wait for. Guarded by {@link PendingFrees}. */
    final EventQueue events = new EventQueue();

    /** A tally has gone past its share of a peak, so the {@link Ledger} must settle once the lock is released. */
    boolean overdrawn;

    int activity = INACTIVE;
    boolean sweepWanted;

    /** Its largest free block when it last became inactive. The ledger's lock guards it. */
    long largestWhenInactive;

    /** Its place among the streams with events, and how many threads wait for one. Guarded as the events are. */
    int busyIndex;

    int eventWaiters;

    /** What it has freed in the shared pool; written under that pool's lock. */
    volatile @Nullable HeldBlocks held;

    /** Its stream has ended, with all work finished, and no other has taken over. */
    volatile boolean detached;

    /** It is detached for good, so its memory is not cached. */
    volatile boolean forgotten;

    volatile @Nullable KnownProgress progress;

    private final BlockPool smallPool;
    private final BlockPool largePool;
    private @Nullable BlockPool stitchedPool;
    private final Map<PrivatePool, List<BlockPool>> privatePools = new LinkedHashMap<>();

    StreamCache(DeviceState device, long handle, @Nullable SharedPool shared) {
        this.device = device;
        this.shared = shared;
        this.handle = handle;
        this.smallPool = new BlockPool(this, null, PoolKind.SMALL);
        this.largePool = new BlockPool(this, null, PoolKind.LARGE);
    }

    /** Lets the allocator use what the stream's owner knows, which saves events. Call it before the first allocation. */
    public void follow(KnownProgress known) {
        progress = known;
    }

    /** Returns the pool that serves a request; the caller holds the lock. Only the shared pool is stitched. */
    BlockPool poolFor(@Nullable PrivatePool owner, long size, SizeRules rules) {
        if (shared == null || !rules.stitches) {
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

    /** The caller holds the lock. */
    long largestFreeBlock() {
        long largest = 0;
        for (BlockPool pool : pools()) {
            Block last = pool.free.last();
            largest = Math.max(largest, last == null ? 0 : last.size);
            largest = Math.max(largest, pool.stitches == null ? 0 : pool.stitches.dormantBytes());
        }
        return largest;
    }

    boolean holdsNoSegment() {
        return compute(() -> pools().stream().allMatch(pool -> pool.segments.isEmpty()));
    }

    void lock() {
        lock.lock();
        if (activity != BUSY) {
            if (activity == INACTIVE) {
                device.ledger.activate(this);
            }
            activity = BUSY;
        }
    }

    /** The caller holds no other stream's lock. */
    void unlock() {
        boolean settle = overdrawn;
        lock.unlock();
        if (settle) {
            device.ledger.settle(this);
        }
    }

    void locked(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    <T extends @Nullable Object> T compute(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }
}
