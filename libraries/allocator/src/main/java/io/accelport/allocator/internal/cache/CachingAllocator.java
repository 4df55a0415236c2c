package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryOptions.Stacks;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.SpillHandler;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.internal.Failures;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One device's stream-ordered cache of memory, which places blocks exactly where PyTorch's does. Thread-safe.
 *
 * <p>A <em>segment</em> is memory from the driver, cut into <em>blocks</em>. It belongs to one <em>pool</em>, and that to
 * one stream, so a freed block can be reused at once: whatever uses it next is queued behind its last user. A block that
 * other streams used stays <em>pending</em> until an event on each of them has finished. The other strategies keep one
 * {@link SharedPool} for all streams instead.
 *
 * <p>The locks, in the order they are taken:
 *
 * <ol>
 *   <li>the device's, to take memory from the driver or give it back;
 *   <li>that of the pending frees, or that of the shared pool's fences;
 *   <li>the ledger's, which is the only way to hold more than one stream's;
 *   <li>a stream's, which is never held during a driver call. Several streams may have the same; see {@link Stripe}.
 * </ol>
 *
 * No user's code runs under any of them, and none is held while the device is waited for. When a driver call fails, the
 * accounting still matches what the driver holds, and a later call retries what is left.
 */
public final class CachingAllocator {
    private final DeviceState device;
    private final Journal journal;
    private final PendingFrees pending;
    private final PrivatePools privatePools;
    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final Reclaimer reclaimer;
    private final Polling polling;
    private final CacheMisses misses;
    private final LongAdder refusals = new LongAdder();

    private final Map<Long, StreamCache> streams = new ConcurrentHashMap<>();

    public CachingAllocator(MemoryDriver driver, CacheSettings settings) {
        device = new DeviceState(driver, settings);
        journal = device.journal;
        pending = new PendingFrees(device);
        privatePools = new PrivatePools(device);
        plain = new PlainSegments(device);
        expandable = new ExpandableSegments(device);
        reclaimer = new Reclaimer(device, plain, expandable, pending, privatePools);
        polling = new Polling(pending, device.shared.fences, privatePools);
        misses = new CacheMisses(device, plain, expandable, polling, privatePools, reclaimer);
    }

    /** Applies settings to later requests. A fraction set by {@link #setMemoryFraction} stays unless theirs changed. */
    public void configure(CacheSettings settings) {
        device.changeRules(old -> old.with(settings));
    }
    /** Returns the strategy in force, which is not the one asked for on a device that cannot map a page twice. */
    public CacheSettings.Strategy strategy() {
        SizeRules rules = device.rules;
        return rules.shares ? rules.settings.strategy() : CacheSettings.Strategy.NATIVE;
    }

    public CacheSettings settings() {
        return device.rules.settings;
    }

    /** Limits the reserved bytes to a share of the device, from 0 to 1. What is already held stays. */
    public void setMemoryFraction(double fraction) {
        checkFraction(fraction);
        device.changeRules(old -> old.withFraction(fraction));
    }

    public static void checkFraction(double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new BadArgumentException("A memory fraction is from 0 to 1, not " + fraction + ".");
        }
    }

    public double memoryFraction() {
        return device.rules.fraction;
    }

    /** Limits the reserved bytes, as a fraction does; the lower of the two holds. */
    public void setBudget(long bytes) {
        checkBudget(bytes);
        device.changeRules(old -> old.withBudget(bytes));
    }

    public static void checkBudget(long bytes) {
        if (bytes < 0) {
            throw new BadArgumentException("A budget is 0 bytes or more, not " + bytes + ".");
        }
    }

    /** Returns the most that may be reserved, by the budget, the fraction and the device's size. */
    public long limit() {
        return Math.min(device.rules.limit, device.driver.totalBytes());
    }

    /** Makes each allocation ask about every stream's pending frees, for a driver whose queries cost nothing. */
    public void pollEveryStream() {
        polling.removeBounds();
    }

    /**
     * Tells whether a thread is in {@link MemoryDriver#peek}. An atomic step makes that true before the call, so the driver
     * needs no step of its own to count the call. Nearly every allocation beside a pending free peeks.
     */
    public boolean isPeeking() {
        return pending.isPeeking();
    }

    /** With caching off, each request outside a private pool gets its own segment, which goes back when it is freed. */
    public void setCaching(boolean caching) {
        device.changeRules(old -> old.withCaching(caching));
    }

    public boolean isCaching() {
        return device.rules.caching;
    }

    /** Returns the cache of a stream handle. The caller keeps it, so that allocating needs no lookup. */
    public StreamCache cacheFor(long stream) {
        return streams.computeIfAbsent(stream, handle -> {
            StreamCache cache = new StreamCache(device, handle, null);
            device.ledger.admit(cache);
            return cache;
        });
    }

    /** Returns the cache for a stream that was just created: a {@linkplain #park parked} one if there is any. */
    public StreamCache cacheForNew(long stream) {
        StreamCache parked = reclaimer.parked.isEmpty() ? null : device.compute(() -> unpark(stream));
        return parked != null ? parked : cacheFor(stream);
    }

    private @Nullable StreamCache unpark(long stream) {
        StreamCache cache = reclaimer.parked.pollFirst();
        if (cache != null) {
            cache.handle = stream;
            cache.detached = false;
            streams.put(stream, cache);
        }
        return cache;
    }

    /**
     * Returns a block for work queued on the stream from now on.
     *
     * @throws io.accelport.spi.OutOfDeviceMemoryException if nothing makes it fit; the allocator stays usable
     */
    public Block allocate(StreamCache stream, long bytes) {
        return Objects.requireNonNull(allocate(stream, bytes, true));
    }

    /** As {@link #allocate}, but returns null rather than wait for the device, give memory back or call a handler. */
    public @Nullable Block tryAllocate(StreamCache stream, long bytes) {
        Block block = allocate(stream, bytes, false);
        if (block == null) {
            refusals.increment();
        }
        return block;
    }

    /** Returns how often {@link #tryAllocate} has returned null. */
    public long refusals() {
        return refusals.sum();
    }

    private @Nullable Block allocate(StreamCache stream, long bytes, boolean mayWait) {
        SizeRules rules = device.rules;
        List<StackTraceElement> frames = journal.capture(Stacks.LIVE_BLOCKS);
        if (bytes <= 0 || bytes > SizeRules.LARGEST_REQUEST) {
            return refuse(new Request(stream, null, bytes, bytes, rules, frames, mayWait));
        }
        PrivatePool owner = null;
        if (privatePools.isRouting()) {
            owner = privatePools.route(stream);
        } else if (!pending.isEmpty()) {
            polling.pendingFrees();
        }
        long size = rules.blockSize(bytes);
        if (rules.collectsGarbage && !rules.isSmall(size) && owner == null) {
            device.searches.incrementAndGet();
        }
        if (!rules.caching || (rules.shares && owner == null)) {
            return allocateElsewhere(new Request(stream, owner, bytes, size, rules, frames, mayWait));
        }
        Block block = null;
        stream.lock();
        try {
            BlockPool pool = stream.pool(owner, size);
            Block free = pool.bestFit(size, rules);
            if (free != null && !device.closed && !stream.forgotten) {
                block = pool.allocate(free, size, bytes, rules, frames);
            }
        } finally {
            stream.unlock();
        }
        if (block == null) {
            return miss(new Request(stream, owner, bytes, size, rules, frames, mayWait));
        }
        journal.deliver();
        return block;
    }

    /** Serves a request that its stream's own cache is not for. */
    private @Nullable Block allocateElsewhere(Request request) {
        if (!request.isShared()) {
            return miss(request);
        }
        polling.heldBlocks();
        Block block = request.home()
                .compute(() -> device.closed || request.stream().forgotten ? null : device.shared.take(request));
        if (block == null) {
            return miss(request);
        }
        journal.deliver();
        return block;
    }

    private @Nullable Block miss(Request request) {
        if (!request.mayWait()) {
            return misses.serveWithoutWaiting(request);
        }
        if (!request.rules().caching) {
            sweepIfWanted();
        }
        return misses.serve(request);
    }

    private @Nullable Block refuse(Request request) {
        if (request.requested() <= 0) {
            throw new BadArgumentException("A block has at least 1 byte, not " + request.requested() + ".");
        }
        if (request.mayWait()) {
            throw misses.outOfMemory(request, null);
        }
        return null;
    }

    /** Notes that another stream uses a block too. It does nothing for a stale ticket, or for the block's own stream. */
    public void recordStream(Block block, long ticket, StreamCache stream) {
        StreamCache home = block.home;
        if (stream == home) {
            return;
        }
        home.lock();
        try {
            if (block.isLive(ticket) && stream != block.user) {
                block.addUse(stream);
            }
        } finally {
            home.unlock();
        }
    }

    /**
     * Takes a block back. If the driver fails meanwhile, that is thrown, and the block is freed all the same.
     *
     * @return false, with no effect, if the ticket is stale
     */
    public boolean free(Block block, long ticket) {
        StreamCache user = block.user;
        return user == null ? giveBack(block, ticket) : giveBackShared(block, ticket, user);
    }

    private boolean giveBackShared(Block block, long ticket, StreamCache user) {
        // First, so that the block is not merged with a neighbour which could pass on already.
        Failures failures = new Failures();
        failures.attempt(() -> polling.heldBlocksOf(user));
        boolean freed = giveBack(block, ticket);
        if (!privatePools.isRouting()) {
            failures.attempt(() -> device.shared.fences.close(user.held));
        }
        failures.throwIfAny();
        return freed;
    }

    private boolean giveBack(Block block, long ticket) {
        List<StackTraceElement> frames = journal.capture(Stacks.ALL);
        StreamCache home = block.home;
        boolean waits;
        home.lock();
        try {
            if (!block.isLive(ticket)) {
                return false;
            }
            waits = block.pool.giveBack(block, frames);
        } finally {
            home.unlock();
        }
        if (waits) {
            pending.add(block, privatePools.isRouting());
        }
        journal.deliver();
        sweepIfWanted();
        return true;
    }

    /** Tells that a stream's work has just finished, which one of many busy streams might otherwise not be asked. */
    public void afterWait(StreamCache stream) {
        if (polling.afterWait(stream)) {
            journal.deliver();
        }
    }

    private void sweepIfWanted() {
        if (device.sweepWanted) {
            Failures failures = new Failures();
            device.locked(() -> reclaimer.sweep(failures));
            failures.throwIfAny();
        }
    }

    /**
     * Ends a stream that has been drained. Its handle is never used again, its free segments go back, and its live
     * blocks stay valid and give their segments back when they are freed.
     */
    public void forget(StreamCache stream) {
        Failures failures = new Failures();
        detach(stream, failures);
        device.locked(() -> {
            stream.forgotten = true;
            stream.locked(() -> device.wantSweep(stream));
            reclaimer.sweep(failures);
        });
        failures.throwIfAny();
    }

    /**
     * Ends a stream that has been drained, without giving memory back, since that waits for the device. Its cache stays
     * until {@link #cacheForNew} passes it on or the cache is emptied.
     */
    public void park(StreamCache stream) {
        Failures failures = new Failures();
        detach(stream, failures);
        device.locked(() -> reclaimer.park(stream));
        failures.throwIfAny();
    }

    private void detach(StreamCache stream, Failures failures) {
        streams.remove(stream.handle, stream);
        pending.detach(stream, failures);
        failures.attempt(() -> device.shared.forget(stream));
    }

    /** Waits for the pending frees, and gives back all that is free, except in private pools that are in use. */
    public void emptyCache() {
        device.locked(() -> {
            reclaimer.emptyCache();
            Failures failures = new Failures();
            device.pools(pool -> true).forEach(pool -> expandable.dropEmptyRanges(pool, failures));
            failures.throwIfAny();
        });
    }

    /** Gives back what is free in one private pool, if its use count is 0. */
    public void emptyCache(PoolId pool) {
        if (pool.equals(PoolId.DEFAULT)) {
            emptyCache();
        } else {
            device.locked(() -> privatePools.find(pool).ifPresent(reclaimer::emptyPool));
        }
    }

    /**
     * Gives everything back to the driver, live or not, and refuses later requests. It goes on past driver failures and
     * throws the first at the end; calling it again retries what is left.
     */
    public void releaseEverything() {
        device.locked(reclaimer::releaseEverything);
    }

    public MemoryStats stats() {
        return device.ledger.stats(device.rules.maxSplitSize);
    }

    public void resetPeakStats() {
        device.ledger.resetPeaks();
    }

    public void resetAccumulatedStats() {
        device.ledger.resetTotals();
    }

    /** Returns the size of the largest free block in any pool. */
    public long largestCachedBlock() {
        return device.largestFreeBlock();
    }

    /** Returns the blocks handed out and not yet freed, in address order. */
    public List<LiveBlock> liveBlocks() {
        return Snapshots.liveBlocks(device, pool -> true);
    }

    /** Returns the live blocks of one pool, in address order. */
    public List<LiveBlock> liveBlocks(PoolId only) {
        return Snapshots.liveBlocks(device, pool -> pool.id().equals(only));
    }

    /** Returns the layout of all pools, with the history. */
    public MemorySnapshot snapshot() {
        return device.compute(() -> Snapshots.take(device, pool -> true));
    }

    /** Returns the layout of one pool, with the history of all. */
    public MemorySnapshot snapshot(PoolId only) {
        return device.compute(() -> Snapshots.take(device, pool -> pool.id().equals(only)));
    }

    /** Returns the segment, or the run of mapped pages, that an address lies in. */
    public Optional<MemorySnapshot.Segment> baseAllocation(long address) {
        return Optional.ofNullable(Snapshots.around(device, address));
    }

    public Checkpoint checkpoint(PoolId pool) {
        return device.compute(() -> new Checkpoint(device, privatePools.require(pool)));
    }

    /** Frees every live block of the checkpoint's pool, and hands out again those that it recorded. */
    public Checkpoint.Delta restore(Checkpoint checkpoint) {
        return device.compute(() -> checkpoint.restore(device, pending, privatePools.isRouting()));
    }

    /** Exports a live block's segment, unless that was done before, and holds the block until the result is closed. */
    public Share share(Block block, long ticket, SegmentExporter exporter) {
        return device.compute(() -> Share.open(block, ticket, plain, exporter, () -> {
            journal.deliver();
            sweepIfWanted();
        }));
    }

    /** Opens every mapped page, now and later, to a peer device. Plain segments need no such grant. */
    public void grantAccess(int peer) {
        device.locked(() -> expandable.mapper.grantAccess(peer));
    }

    /** Returns a new tool for starting a replay from a recorded state. */
    public RecordedLayout recordedLayout() {
        return new RecordedLayout(device, plain, expandable, privatePools);
    }

    public PrivatePools privatePools() {
        return privatePools;
    }

    public Journal journal() {
        return journal;
    }

    public void setSpillHandler(@Nullable SpillHandler handler) {
        misses.spillHandler = handler;
    }

    public void addOutOfMemoryObserver(Consumer<? super OutOfMemoryEvent> observer) {
        misses.observers.add(observer);
    }

    public void removeOutOfMemoryObserver(Consumer<? super OutOfMemoryEvent> observer) {
        misses.observers.remove(observer);
    }
}
