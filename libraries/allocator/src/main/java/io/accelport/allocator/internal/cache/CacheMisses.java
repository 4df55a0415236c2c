package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.SpillHandler;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.internal.Failures;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds memory for a request that the cache could not serve, by ever more costly steps, in PyTorch's order. */
final class CacheMisses {
    /** How often a request empties the cache again because other threads took what that had given back. */
    private static final int MOST_EMPTYINGS = 8;

    final List<Consumer<? super OutOfMemoryEvent>> observers = new CopyOnWriteArrayList<>();
    volatile @Nullable SpillHandler spillHandler;

    private final DeviceState device;
    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final PrivatePools privatePools;
    private final Reclaimer reclaimer;

    private final Polling polling;
    private final Set<Thread> spilling = ConcurrentHashMap.newKeySet();

    CacheMisses(
            DeviceState device,
            PlainSegments plain,
            ExpandableSegments expandable,
            Polling polling,
            PrivatePools privatePools,
            Reclaimer reclaimer) {
        this.device = device;
        this.plain = plain;
        this.expandable = expandable;
        this.polling = polling;
        this.privatePools = privatePools;
        this.reclaimer = reclaimer;
    }

    /** The caller holds no lock. */
    Block serve(Request request) {
        if (request.isAboveLargestAllocation()) {
            throw outOfMemory(request, null);
        }
        for (int attempt = 1; ; attempt++) {
            Search search = new Search(request);
            Block block = device.compute(search::run);
            if (block != null) {
                return block;
            }
            if (attempt > SpillHandler.MAX_ATTEMPTS || !spill(request, attempt)) {
                throw outOfMemory(request, search.refusal);
            }
        }
    }

    /** Takes only the steps that wait for nothing, and tells nobody if they fail. The caller holds no lock. */
    @Nullable
    Block serveWithoutWaiting(Request request) {
        return request.isAboveLargestAllocation() ? null : device.compute(new Search(request)::run);
    }

    private boolean spill(Request request, int attempt) {
        SpillHandler handler = spillHandler;
        if (handler == null || !spilling.add(Thread.currentThread())) {
            return false;
        }
        try {
            return handler.spill(request.requested(), attempt);
        } finally {
            spilling.remove(Thread.currentThread());
        }
    }

    /** Counts a failure, tells the observers, and returns what to throw. The caller holds no lock. */
    OutOfDeviceMemoryException outOfMemory(Request request, @Nullable OutOfDeviceMemoryException refusal) {
        device.ledger.driver.count(DriverCounts.Count.OUT_OF_MEMORY);
        OutOfMemoryReport report = OutOfMemoryReport.of(device, request, privatePools.isRouting());
        PoolId pool = request.owner() == null ? PoolId.DEFAULT : request.owner().id;
        device.journal.record(
                Action.OOM,
                report.freeBytes(),
                request.requested(),
                request.stream().handle,
                pool,
                request.framesOrNone());
        device.journal.deliver();
        Callbacks.tell("An out-of-memory observer", observers, report);
        return new OutOfDeviceMemoryException(report.message(), refusal);
    }

    /** One pass through the steps, under the device's lock. */
    private final class Search {
        private final Request request;
        private final StreamCache stream;
        private final StreamCache home;
        private final SizeRules rules;
        private @Nullable OutOfDeviceMemoryException refusal;

        Search(Request request) {
            this.request = request;
            this.stream = request.stream();
            this.home = request.home();
            this.rules = request.rules();
        }

        @Nullable
        Block run() {
            stream.requireUsable();
            // Another thread may have freed something while this one waited for the lock.
            polling.beforeMiss();
            Block block = fromCache();
            if (block != null) {
                return block;
            }
            if (rules.collectsGarbage && request.mayWait()) {
                reclaimer.collectGarbage(rules);
            }
            block = fromDriver();
            if (block == null && (request.isShared() || !request.mayWait())) {
                polling.everything();
                block = fromCacheOrDriver();
            }
            if (block == null && request.mayWait() && reclaimer.releaseOversize(request)) {
                block = fromDriver();
            }
            if (block == null && request.mayWait() && !privatePools.isRouting()) {
                block = request.isShared() ? fromOtherStreams() : null;
                block = block != null ? block : afterEmptying();
            }
            return block != null ? block : lastResort();
        }

        /** Waits for other streams' work only when the memory that is idle already cannot help. */
        private @Nullable Block fromOtherStreams() {
            if (!polling.hasWork()) {
                return null;
            }
            Block block = null;
            long idle = reclaimer.idleBytes(home.compute(request::pool));
            if (idle > 0 && idle + headroom() >= rules.segmentSize(request.size())) {
                reclaimer.releaseIdle();
                device.ledger.driver.count(DriverCounts.Count.RETRIES);
                polling.everything();
                block = fromCacheOrDriver();
            }
            block = block != null ? block : device.unlocked(() -> device.shared.takeBehindWait(request));
            if (block == null) {
                reclaimer.drain();
                block = fromCacheOrDriver();
            }
            return block;
        }

        private long headroom() {
            return Math.min(device.driver.freeBytes(), rules.limit - device.ledger.driver.reservedBytes());
        }

        private @Nullable Block afterEmptying() {
            for (int round = 1; ; round++) {
                long growth = device.ledger.driver.growth();
                reclaimer.emptyCache();
                device.ledger.driver.count(DriverCounts.Count.RETRIES);
                boolean overtaken = growth != device.ledger.driver.growth();
                // PyTorch does not look at its cache again, but then nobody else can have added to that.
                Block block = overtaken || request.isShared() ? fromCacheOrDriver() : fromDriver();
                if (block != null || !overtaken || round == MOST_EMPTYINGS) {
                    return block;
                }
            }
        }

        private @Nullable Block fromCacheOrDriver() {
            Block block = fromCache();
            return block != null ? block : fromDriver();
        }

        private @Nullable Block fromCache() {
            stream.requireUsable();
            if (request.isShared()) {
                return home.compute(() -> device.shared.take(request));
            }
            return rules.caching || request.owner() != null ? fromPoolOf(request.owner()) : null;
        }

        private @Nullable Block lastResort() {
            Failures failures = new Failures();
            expandable.dropEmptyRanges(home.compute(request::pool), failures);
            failures.throwIfAny();
            if (request.owner() == null) {
                for (PrivatePool lender : privatePools.lenders()) {
                    Block block = fromPoolOf(lender);
                    if (block != null) {
                        return block;
                    }
                }
            }
            return null;
        }

        private @Nullable Block fromPoolOf(@Nullable PrivatePool owner) {
            return stream.compute(() -> {
                Block free = stream.poolFor(owner, request.size(), rules).bestFit(request.size(), rules);
                return free == null ? null : request.takeFrom(free);
            });
        }

        private @Nullable Block fromDriver() {
            // The lock may have been released meanwhile.
            stream.requireUsable();
            device.ledger.enrol(home);
            boolean cached = rules.caching || request.owner() != null;
            long bytes = cached ? rules.segmentSize(request.size()) : request.size();
            PageDriver pages = cached && request.source() == null ? rules.pages : null;
            if (pages != null && request.size() > device.driver.totalBytes()) {
                return null;
            }
            try {
                if (pages == null) {
                    return plain.fitsUnderLimit(bytes, rules) ? plain.allocate(request, bytes) : null;
                }
                BlockPool pool = home.compute(request::pool);
                if (pool.stitches != null) {
                    return new Stitcher(plain, expandable, request, pool, pages).serve();
                }
                return plain.fitsUnderLimit(bytes, rules) ? expandable.allocate(request, pool, pages) : null;
            } catch (OutOfDeviceMemoryException e) {
                refusal = e;
                return null;
            }
        }
    }
}
