package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;

/** Decides which cached memory goes back to the driver. The caller holds the device's lock, which is let go during each wait. */
final class Reclaimer {
    /** The caches of destroyed streams that still have segments, latest first. New streams take them over. */
    final Deque<StreamCache> parked = new ConcurrentLinkedDeque<>();

    private final DeviceState device;
    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final PendingFrees pending;
    private final PrivatePools privatePools;

    Reclaimer(
            DeviceState device,
            PlainSegments plain,
            ExpandableSegments expandable,
            PendingFrees pending,
            PrivatePools privatePools) {
        this.device = device;
        this.plain = plain;
        this.expandable = expandable;
        this.pending = pending;
        this.privatePools = privatePools;
    }

    /** Releases the older half of the idle large segments, again and again, until the excess is gone. */
    void collectGarbage(SizeRules rules) {
        long allowed = (long) (rules.settings.garbageCollectionThreshold() * (double) rules.limit);
        long excess = device.ledger.driver.reservedBytes() - allowed;
        if (excess <= 0) {
            return;
        }
        long now = device.searches.get();
        Map<Segment, Long> ages = new LinkedHashMap<>();
        for (BlockPool pool : device.pools(pool -> pool.owner == null && !pool.isSmall)) {
            pool.home.locked(() -> pool.segments.stream()
                    .filter(Segment::isIdle)
                    .forEach(segment -> ages.put(segment, now - segment.freeSince)));
        }
        while (excess > 0 && !ages.isEmpty()) {
            // Ages are whole numbers, so those at or above the mean are those at or above its ceiling.
            long mean =
                    -Math.floorDiv(-ages.values().stream().mapToLong(age -> age).sum(), (long) ages.size());
            for (Segment segment : List.copyOf(ages.keySet())) {
                if (ages.getOrDefault(segment, 0L) >= mean) {
                    ages.remove(segment);
                    excess -= plain.release(segment) ? segment.size : 0;
                }
            }
        }
    }

    /** Releases segments too large to split, and tells whether they were enough to be worth asking the driver again. */
    boolean releaseOversize(Request request) {
        long maxSplitSize = request.rules().maxSplitSize;
        if (maxSplitSize > SizeRules.LARGEST_REQUEST) {
            return false;
        }
        long wanted = Math.max(request.size(), maxSplitSize);
        List<Segment> oversize = new ArrayList<>(request.home()
                .compute(() -> request.pool().freeBlocks(maxSplitSize).stream()
                        .map(block -> block.segment)
                        .filter(Segment::isIdle)
                        .toList()));
        for (Segment segment : oversize) {
            if (segment.size >= wanted && plain.release(segment)) {
                return true;
            }
        }
        Collections.reverse(oversize);
        long released = 0;
        for (int i = 0; i < oversize.size() && released < wanted; i++) {
            released += plain.release(oversize.get(i)) ? oversize.get(i).size : 0;
        }
        return released >= wanted;
    }

    /** Releases all that is free in the default pools, and in the private ones that nobody uses. */
    void emptyCache() {
        boolean routing = privatePools.isRouting();
        empty(!routing, pool -> pool.owner == null ? !routing : pool.owner.uses == 0);
    }

    /** Releases all that is free in one private pool, if nobody uses it. */
    void emptyPool(PrivatePool owner) {
        if (owner.uses == 0) {
            empty(!privatePools.isRouting(), pool -> pool.owner == owner);
        }
    }

    /** Releases what is free in the default pools now, without waiting for more to become free. */
    void releaseIdle() {
        empty(false, pool -> pool.owner == null);
    }

    /** Returns the free bytes that {@link #releaseIdle} could give back at best, if one pool's pages were left out. */
    long idleBytes(BlockPool except) {
        long bytes = 0;
        for (BlockPool pool : device.pools(pool -> pool.owner == null)) {
            bytes += pool.home.compute(() -> pool.freeBlocks(SizeRules.SMALL_SEGMENT).stream()
                    .filter(block -> block.segment.isPlain() ? block.isWholeSegment() : pool != except)
                    .mapToLong(Block::size)
                    .sum());
        }
        return bytes;
    }

    /** Waits for the work that holds freed blocks back. */
    void drain() {
        device.runUnlocked(() -> {
            pending.drain();
            device.shared.fences.drain();
        });
    }

    private void empty(boolean waits, Predicate<BlockPool> chosen) {
        if (privatePools.holdsReleases()) {
            return;
        }
        Failures failures = new Failures();
        if (waits) {
            failures.attempt(this::drain);
        }
        device.pools(chosen).forEach(pool -> releaseFree(pool, failures));
        device.awaitReleases();
        tidy(failures);
        failures.throwIfAny();
    }

    /** Releases what is free of the memory that is not to be cached: uncached segments, and forgotten streams'. */
    void sweep(Failures failures) {
        device.sweepWanted = false;
        for (StreamCache stream = device.toSweep.poll(); stream != null; stream = device.toSweep.poll()) {
            sweep(stream, failures);
        }
    }

    private void sweep(StreamCache stream, Failures failures) {
        List<BlockPool> pools = stream.compute(() -> {
            stream.sweepWanted = false;
            return stream.pools();
        });
        for (BlockPool pool : pools) {
            if (stream.forgotten) {
                releaseFree(pool, failures);
                expandable.dropEmptyRanges(pool, failures);
            } else {
                release(PlainSegments.idle(pool, segment -> segment.uncached), failures);
            }
        }
        retireIfEmpty(stream);
    }

    /** Keeps the cache of a detached stream for a later stream, unless there is nothing in it. */
    void park(StreamCache stream) {
        if (!retireIfEmpty(stream)) {
            parked.addFirst(stream);
        }
    }

    private boolean retireIfEmpty(StreamCache stream) {
        boolean empty = stream.detached && stream.holdsNoSegment();
        if (empty) {
            stream.forgotten = true;
            device.ledger.retire(stream);
        }
        return empty;
    }

    /** Ends every block and releases everything. Calling it again retries what the driver refused. */
    void releaseEverything() {
        device.closed = true;
        device.closer = Thread.currentThread();
        device.awaitAllReleases();
        Failures failures = new Failures();
        pending.abandon(failures);
        device.shared.abandon(failures);
        for (BlockPool pool : device.pools(pool -> true)) {
            pool.home.locked(() -> pool.activeBlocks().forEach(Reclaimer::revoke));
            releaseFree(pool, failures);
            expandable.dropEmptyRanges(pool, failures);
        }
        device.awaitAllReleases();
        tidy(failures);
        device.sweepWanted = false;
        failures.throwIfAny();
    }

    private static void revoke(Block block) {
        block.useCount = 0;
        block.holds = 0;
        block.shares = 0;
        if (block.state == Block.LIVE) {
            block.pool.giveBack(block, List.of());
        } else {
            block.pool.complete(block);
        }
    }

    private void releaseFree(BlockPool pool, Failures failures) {
        release(PlainSegments.idle(pool, segment -> true), failures);
        expandable.shrink(pool, failures);
        pool.home.locked(pool::trim);
    }

    private void release(List<Segment> segments, Failures failures) {
        segments.forEach(segment -> failures.attempt(() -> plain.release(segment)));
    }

    private void tidy(Failures failures) {
        expandable.mapper.destroyOrphans(failures);
        privatePools.dropEmpty();
        device.ledger.streams().forEach(this::retireIfEmpty);
        parked.removeIf(stream -> stream.forgotten);
    }
}
