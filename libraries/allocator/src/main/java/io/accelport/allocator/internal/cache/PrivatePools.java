package io.accelport.allocator.internal.cache;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.SegmentSource;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One device's private pools, their use counts, and the filters that send requests to them. */
public final class PrivatePools {
    private record Route(PrivatePool pool, LongPredicate filter) {}

    private final DeviceState device;
    private final Map<PoolId, PrivatePool> pools = new LinkedHashMap<>();
    private final AtomicInteger releaseHolds = new AtomicInteger();
    private long lastId;
    /** Newest first; null when there is none, which is all that the hot path asks. */
    private volatile @Nullable List<Route> routes;

    PrivatePools(DeviceState device) {
        this.device = device;
    }

    /** Creates a pool with one use, under an id that no pool has. */
    public PoolId create(@Nullable SegmentSource source) {
        return device.compute(() -> {
            PoolId id;
            do {
                id = new PoolId(0, ++lastId);
            } while (pools.containsKey(id));
            return use(id, source).id;
        });
    }

    /** Creates the pool, with that source of segments, or adds a use to it. */
    public void retain(PoolId id, @Nullable SegmentSource source) {
        device.locked(() -> use(id, source));
    }

    /** Takes away a use. With none left, the next emptying of the cache releases the pool's free segments. */
    public void release(PoolId id) {
        device.locked(() -> {
            PrivatePool pool = require(id);
            if (pool.uses == 0) {
                throw new BadArgumentException("Pool " + id + " was released more often than it was retained.");
            }
            pool.lendsWhenOutOfMemory &= pool.uses > 1;
            pool.uses--;
        });
    }

    /** Adds a use, and sends the pool the requests of each stream handle that the filter accepts, on the asking thread. */
    public void begin(PoolId id, LongPredicate filter) {
        device.locked(() -> {
            List<Route> next = currentRoutes();
            if (next.stream().anyMatch(route -> route.pool().id.equals(id))) {
                throw new BadArgumentException("Allocations already go to pool " + id + "; end that first.");
            }
            next.add(0, new Route(use(id, null), filter));
            routes = List.copyOf(next);
        });
    }

    /** Removes the pool's filter, and keeps the use that came with it. */
    public void end(PoolId id) {
        device.locked(() -> {
            List<Route> next = currentRoutes();
            if (!next.removeIf(route -> route.pool().id.equals(id))) {
                throw new BadArgumentException("No allocations go to pool " + id + ".");
            }
            routes = next.isEmpty() ? null : List.copyOf(next);
        });
    }

    /** Returns the number of uses; 0 for a pool that is gone. */
    public int useCount(PoolId id) {
        return device.compute(() -> {
            PrivatePool pool = pools.get(id);
            return pool == null ? 0 : pool.uses;
        });
    }

    /** Lets ordinary requests take the pool's free blocks when nothing else is left. */
    public void setUseOnOutOfMemory(PoolId id, boolean lends) {
        device.locked(() -> require(id).lendsWhenOutOfMemory = lends);
    }

    /** Makes the pool hand out whole blocks. */
    public void setNoSplit(PoolId id, boolean noSplit) {
        device.locked(() -> require(id).splits = !noSplit);
    }

    /** Tells whether a filter is installed. A graph may then be being captured, which no event query may disturb. */
    public boolean isRouting() {
        return routes != null;
    }

    /** Adds or takes away a hold, under which emptying the cache releases nothing, not even a pool without uses. */
    public void holdReleases(boolean held) {
        releaseHolds.addAndGet(held ? 1 : -1);
    }

    boolean holdsReleases() {
        return releaseHolds.get() > 0;
    }

    /** Returns the pool that claims a request. The caller holds no lock, since filters are users' code. */
    @Nullable
    PrivatePool route(StreamCache stream) {
        List<Route> current = routes;
        for (int i = 0; current != null && i < current.size(); i++) {
            if (current.get(i).filter().test(stream.handle)) {
                return current.get(i).pool();
            }
        }
        return null;
    }

    List<PrivatePool> lenders() {
        return pools.values().stream().filter(pool -> pool.lendsWhenOutOfMemory).toList();
    }

    Optional<PrivatePool> find(PoolId id) {
        return Optional.ofNullable(pools.get(id));
    }

    PrivatePool require(PoolId id) {
        PrivatePool pool = pools.get(id);
        if (pool == null) {
            throw new BadArgumentException(device.driver.device() + " has no private pool " + id + ".");
        }
        return pool;
    }

    /** Forgets the pools that have neither a use nor a segment. */
    void dropEmpty() {
        if (pools.isEmpty()) {
            return;
        }
        Set<PrivatePool> holding = new HashSet<>();
        for (StreamCache stream : device.ledger.streams()) {
            stream.locked(() -> {
                stream.dropEmptyPools();
                stream.pools().stream().filter(pool -> pool.owner != null).forEach(pool -> holding.add(pool.owner));
            });
        }
        currentRoutes().forEach(route -> holding.add(route.pool()));
        pools.values().removeIf(pool -> pool.uses == 0 && !holding.contains(pool));
    }

    private PrivatePool use(PoolId id, @Nullable SegmentSource source) {
        device.requireOpen();
        if (id.equals(PoolId.DEFAULT)) {
            throw new BadArgumentException("The id " + id + " stands for the default pools, not for a private one.");
        }
        PrivatePool pool = pools.computeIfAbsent(id, key -> new PrivatePool(key, source));
        if (source != null && source != pool.source) {
            throw new BadArgumentException("Pool " + id + " already takes its segments from elsewhere.");
        }
        pool.uses++;
        return pool;
    }

    private List<Route> currentRoutes() {
        List<Route> current = routes;
        return current == null ? new ArrayList<>() : new ArrayList<>(current);
    }
}
