package io.accelport.allocator.internal.cache;

import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory that belongs to one stream, and the lock that guards it. Its holder only passes it back. */
public final class StreamCache {
    final DeviceState device;

    /** The pool that this is the home of, if it stands for no stream. */
    final @Nullable SharedPool shared;

    /** Changes when a new stream takes over the cache of one that was destroyed. */
    volatile long handle;

    /** Changes only under the lock of the stripe that it leaves, so a reader checks it again once it has that lock. */
    private Stripe stripe;

    /** The events on this stream that other streams' freed blocks wait for. Guarded by {@link PendingFrees}. */
    final EventQueue events = new EventQueue();

    boolean sweepWanted;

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

    /** The small pool and the large one, as for each private pool. */
    private final BlockPool[] defaultPools;

    private @Nullable BlockPool stitchedPool;
    private final Map<PrivatePool, BlockPool[]> privatePools = new LinkedHashMap<>();

    StreamCache(DeviceState device, long handle, @Nullable SharedPool shared) {
        this.device = device;
        this.shared = shared;
        this.handle = handle;
        this.stripe = new Stripe(device.ledger);
        this.defaultPools = newPools(null);
        stripe.streams.add(this);
    }

    private BlockPool[] newPools(@Nullable PrivatePool owner) {
        return new BlockPool[] {new BlockPool(this, owner, PoolKind.SMALL), new BlockPool(this, owner, PoolKind.LARGE)};
    }

    /** Lets the allocator use what the stream's owner knows, which saves events. Call it before the first allocation. */
    public void follow(KnownProgress known) {
        progress = known;
    }

    /** Returns the pool that serves a request; the caller holds the lock. Only the shared pool is stitched. */
    BlockPool poolFor(@Nullable PrivatePool owner, long size, SizeRules rules) {
        if (shared == null || !rules.stitches) {
            return pool(owner, size);
        }
        if (stitchedPool == null) {
            stitchedPool = new BlockPool(this, null, PoolKind.STITCHED);
        }
        return stitchedPool;
    }

    /** Returns its unstitched pool for blocks of a size; the caller holds the lock. */
    BlockPool pool(@Nullable PrivatePool owner, long size) {
        BlockPool[] pools = owner == null ? defaultPools : privatePools.computeIfAbsent(owner, this::newPools);
        return pools[-Masks.ifNegative(SizeRules.LARGEST_SMALL_BLOCK - size)];
    }

    /** Returns all its pools; the caller holds the lock. */
    List<BlockPool> pools() {
        List<BlockPool> pools = new ArrayList<>(List.of(defaultPools[1], defaultPools[0]));
        if (stitchedPool != null) {
            pools.add(stitchedPool);
        }
        privatePools.values().forEach(pair -> Collections.addAll(pools, pair));
        return pools;
    }

    /** Drops what is left of private pools that nobody uses; the caller holds this lock and the device's. */
    void dropEmptyPools() {
        privatePools
                .entrySet()
                .removeIf(entry -> entry.getKey().uses == 0
                        && Arrays.stream(entry.getValue()).allMatch(pool -> pool.segments.isEmpty()));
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
            largest = Math.max(largest, pool.free.largestSize());
            largest = Math.max(largest, pool.stitches == null ? 0 : pool.stitches.dormantBytes());
        }
        return largest;
    }

    boolean holdsNoSegment() {
        return compute(() -> pools().stream().allMatch(pool -> pool.segments.isEmpty()));
    }

    /** The answer may be out of date unless the caller holds the lock of the stripe that it gets. */
    Stripe stripe() {
        return stripe;
    }

    void lock() {
        Stripe held = stripe;
        if (!held.lock.tryOnce()) {
            held.lock.lock();
            held = leaveOthers(held);
        }
        if (held != stripe) {
            // Another thread has moved it, which happens once at most.
            held.lock.unlock();
            held = stripe;
            held.lock.lock();
        }
        held.noteUse();
    }

    /** Moves to a stripe of its own if it shares the locked one, and returns the stripe that is locked afterwards. */
    private Stripe leaveOthers(Stripe held) {
        if (held != stripe || held.streams.size() < 2) {
            return held;
        }
        held.noteUse();
        held.streams.remove(this);
        Stripe own = new Stripe(device.ledger);
        own.lock.lock();
        moveTo(own);
        held.lock.unlock();
        return own;
    }

    /** The caller holds the new stripe's lock. */
    void moveTo(Stripe next) {
        next.streams.add(this);
        stripe = next;
        pools().forEach(pool -> pool.follow(next));
    }

    /** The caller holds no other stream's lock. */
    void unlock() {
        stripe.unlock();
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
