package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DriverStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a graph keeps alive, and the order of its replays among other work. A buffer that the capture allocated and closed
 * is not kept: its memory stays in the pool, where later steps and other graphs reuse it.
 */
final class GraphResources {
    private record Use(DeviceBuffer buffer, Access access) {}

    private final DeviceStream capturedOn;
    private final Set<Handle> held = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<DeviceBuffer> pooled = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<DeviceBuffer, Access> accesses = new IdentityHashMap<>();
    private final ReplayOrder order;

    /** Null until a capture that was given no pool allocates. */
    private @Nullable MemoryPool pool;

    private Use[] uses = {};

    GraphResources(DeviceStream capturedOn, @Nullable MemoryPool shared) {
        this.capturedOn = capturedOn;
        if (shared != null) {
            shared.checkIsOn(capturedOn);
            hold(shared);
        }
        pool = shared;
        order = shared == null ? new ReplayOrder() : ReplayOrder.ofPool(capturedOn.context(), shared.id());
    }

    void hold(Handle handle) {
        handle.checkOpen();
        if (!held.contains(handle)) {
            handle.acquire();
            held.add(handle);
        }
    }

    /** Keeps a range for the replays, and returns its address. */
    long use(DeviceSlice range, Access access) {
        DeviceBuffer buffer = range.buffer();
        buffer.checkUsableOn(capturedOn.driverStream());
        if (!pooled.contains(buffer)) {
            hold(buffer);
        }
        accesses.merge(buffer, access, (first, second) -> first == Access.WRITE ? first : second);
        return buffer.rawAddress() + range.offset();
    }

    /** Runs an allocation with the graph's pool taking it. */
    @Nullable
    DeviceBuffer allocate(Supplier<@Nullable DeviceBuffer> allocation) {
        MemoryPool from = pool;
        if (from == null) {
            try (MemoryPool own = MemoryPool.open(capturedOn.device(), capturedOn.context(), all -> all.create(null))) {
                hold(own);
                from = own;
            }
            pool = from;
        }
        DeviceBuffer buffer;
        try (Registration routing = from.routeHeld()) {
            buffer = allocation.get();
        }
        // With the cache off, a close frees the memory, so the buffer is kept as any other.
        if (buffer != null && buffer.isInPrivatePool()) {
            pooled.add(buffer);
        }
        return buffer;
    }

    /** Ends the capture, and keeps the buffers of its own that are still open. */
    void seal() {
        List<Use> kept = new ArrayList<>();
        accesses.forEach((buffer, access) -> {
            if (pooled.contains(buffer) && buffer.tryAcquire()) {
                held.add(buffer);
            }
            if (held.contains(buffer)) {
                kept.add(new Use(buffer, access));
            }
        });
        uses = kept.toArray(Use[]::new);
        accesses.clear();
        pooled.clear();
        if (pool != null) {
            // Earlier work on the capturing stream may still use the pool's free blocks.
            order.begin(capturedOn.driverStream());
            order.end();
        }
    }

    /** Orders a replay after the work that it depends on. Unless this throws, {@link #endReplay} must follow. */
    void beginReplay(DriverStream stream) {
        order.begin(stream);
        try {
            for (Use use : uses) {
                use.buffer().readyFor(stream, use.access());
            }
        } catch (Throwable e) {
            order.end();
            throw e;
        }
    }

    void endReplay(DriverStream stream) {
        for (Use use : uses) {
            use.buffer().noteWork(stream, use.access());
        }
        order.end();
    }

    void awaitReplays() {
        Cleanup.unlessGone(order::await);
    }

    /** The pool comes last, so that its segments are free when it is given up. */
    void close() {
        try (Cleanup cleanup = new Cleanup(capturedOn)) {
            held.stream().filter(handle -> handle != pool).forEach(handle -> cleanup.attempt(handle::release));
            if (pool != null) {
                cleanup.attempt(pool::release);
            }
        }
        order.leave();
    }
}
