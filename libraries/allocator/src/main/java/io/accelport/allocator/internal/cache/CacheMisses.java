package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.SpillHandler;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds memory for a request that the cache could not serve, by ever more costly steps, in PyTorch's order. */
final class CacheMisses {
    final List<Consumer<? super OutOfMemoryEvent>> observers = new CopyOnWriteArrayList<>();
    volatile @Nullable SpillHandler spillHandler;

    private final DeviceState device;
    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final PendingFrees pending;
    private final PrivatePools privatePools;
    private final Reclaimer reclaimer;

    private final Set<Thread> spilling = ConcurrentHashMap.newKeySet();

    CacheMisses(
            DeviceState device,
            PlainSegments plain,
            ExpandableSegments expandable,
            PendingFrees pending,
            PrivatePools privatePools,
            Reclaimer reclaimer) {
        this.device = device;
        this.plain = plain;
        this.expandable = expandable;
        this.pending = pending;
        this.privatePools = privatePools;
        this.reclaimer = reclaimer;
    }

    /** The caller holds no lock. */
    Block serve(Request request) {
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
        private final SizeRules rules;
        private @Nullable OutOfDeviceMemoryException refusal;

        Search(Request request) {
            this.request = request;
            this.stream = request.stream();
            this.rules = request.rules();
        }

        @Nullable
        Block run() {
            stream.requireUsable();
            device.ledger.enrol(stream);
            boolean routing = privatePools.isRouting();
            // Another thread may have freed something while this one waited for the lock.
            if (!routing && !pending.isEmpty()) {
                pending.poll(true);
            }
            Block block = rules.caching || request.owner() != null ? fromCache(request.owner()) : null;
            if (block != null) {
                return block;
            }
            if (rules.collectsGarbage) {
                reclaimer.collectGarbage(rules);
            }
            block = fromDriver();
            if (block == null && reclaimer.releaseOversize(request)) {
                block = fromDriver();
            }
            if (block == null && !routing) {
                reclaimer.emptyCache();
                device.ledger.driver.count(DriverCounts.Count.RETRIES);
                block = fromDriver();
            }
            return block != null ? block : lastResort();
        }

        private @Nullable Block lastResort() {
            Failures failures = new Failures();
            expandable.dropEmptyRanges(stream.compute(request::pool), failures);
            failures.throwIfAny();
            if (request.owner() == null) {
                for (PrivatePool lender : privatePools.lenders()) {
                    Block block = fromCache(lender);
                    if (block != null) {
                        return block;
                    }
                }
            }
            return null;
        }

        private @Nullable Block fromCache(@Nullable PrivatePool owner) {
            return stream.compute(() -> {
                Block free = stream.poolFor(owner, request.size(), rules).bestFit(request.size(), rules);
                return free == null ? null : request.takeFrom(free);
            });
        }

        private @Nullable Block fromDriver() {
            // A user's segment source may have run, with the lock released.
            stream.requireUsable();
            boolean cached = rules.caching || request.owner() != null;
            long bytes = cached ? rules.segmentSize(request.size()) : request.size();
            PageDriver pages = cached && request.source() == null ? rules.pages : null;
            if (pages != null && request.size() > device.driver.totalBytes()) {
                return null;
            }
            BlockPool pool = stream.compute(request::pool);
            try {
                if (pages != null && pool.stitches != null) {
                    return new Stitcher(plain, expandable, request, pool, pages).serve();
                }
                if (!plain.fitsUnderLimit(bytes, rules)) {
                    return null;
                }
                return pages == null ? plain.allocate(request, bytes) : expandable.allocate(request, pool, pages);
            } catch (OutOfDeviceMemoryException e) {
                refusal = e;
                return null;
            }
        }
    }
}
