package io.accelport.runtime;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.LiveBlock;
import io.accelport.allocator.internal.cache.PrivatePools;
import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A private pool: segments that ordinary requests do not share, and that stay reserved while it is open. This is what
 * keeps the addresses in a captured graph valid. Any thread may call.
 *
 * <pre>{@code
 * try (MemoryPool pool = device.memory().newPool(); Registration routing = pool.route()) {
 *     DeviceBuffer fromPool = stream.allocate(bytes);
 * }
 * }</pre>
 */
public final class MemoryPool extends Handle implements AutoCloseable {
    private final Device device;
    private final DeviceContext context;
    private final PrivatePools pools;
    private final PoolId id;
    private final OpenHandles.Entry handleEntry;

    private MemoryPool(Device device, DeviceContext context, PoolId id) {
        this.device = device;
        this.context = context;
        this.pools = context.allocator().privatePools();
        this.id = id;
        this.handleEntry = context.backendResources().openHandles().add("memory pool", device.id(), 0);
    }

    static MemoryPool open(Device device, Function<PrivatePools, PoolId> retain) {
        return open(device, device.context(), retain);
    }

    static MemoryPool open(Device device, DeviceContext context, Function<PrivatePools, PoolId> retain) {
        context.driver().checkUsable();
        return new MemoryPool(device, context, retain.apply(context.allocator().privatePools()));
    }

    /** Returns its id, by which {@link DeviceMemory#pool} opens it again and snapshots name it. */
    public PoolId id() {
        return id;
    }

    /** Returns how many handles of this pool, and uses of it, are open. */
    public int useCount() {
        return pools.useCount(id);
    }

    /**
     * The former name of {@link #route()}.
     *
     * @deprecated for the reason that {@link #use(LongPredicate)} gives
     */
    @Deprecated(since = "0.2")
    @SuppressWarnings("InlineMeSuggester") // That annotation would be a new dependency.
    public Registration use() {
        return route();
    }

    /**
     * The former name of {@link #route(DeviceStream)}.
     *
     * @deprecated for the reason that {@link #use(LongPredicate)} gives
     */
    @Deprecated(since = "0.2")
    @SuppressWarnings("InlineMeSuggester")
    public Registration use(DeviceStream stream) {
        return route(stream);
    }

    /**
     * The former name of {@link #route(LongPredicate)}.
     *
     * @deprecated Kotlin takes {@code pool.use { }} for this method, which does not close the pool and runs the block
     *     inside later allocations. Call {@code route} to route allocations, or {@code withPool} to scope a pool.
     */
    @Deprecated(since = "0.2")
    @SuppressWarnings("InlineMeSuggester")
    public Registration use(LongPredicate streamFilter) {
        return route(streamFilter);
    }

    /**
     * Takes the calling thread's allocations on this device, on any stream; see {@link #route(LongPredicate)}.
     *
     * @since 0.2
     */
    public Registration route() {
        Thread owner = Thread.currentThread();
        return route(stream -> Thread.currentThread() == owner);
    }

    /**
     * Takes one stream's allocations, from any thread; see {@link #route(LongPredicate)}.
     *
     * @since 0.2
     */
    public Registration route(DeviceStream stream) {
        checkIsOn(stream);
        long handle = stream.nativeHandle();
        return route(asking -> asking == handle);
    }

    /**
     * Takes the allocations that a filter accepts, until the result is closed. Of several pools that accept one, the
     * latest gets it. Since a graph may be being captured, the device meanwhile queries no event for its frees and does
     * not empty its default pools.
     *
     * @param streamFilter gets the {@linkplain DeviceStream#nativeHandle stream's handle}, on the allocating thread
     * @throws BadArgumentException if the pool is already taking allocations
     * @since 0.2
     */
    public Registration route(LongPredicate streamFilter) {
        Objects.requireNonNull(streamFilter, "streamFilter");
        acquireUsable();
        try {
            pools.begin(id, streamFilter);
        } catch (Throwable e) {
            release();
            throw e;
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                pools.end(id);
                pools.release(id);
                release();
            }
        };
    }

    /** Sets whether ordinary requests may take its free blocks when they would otherwise fail; off at first. */
    public void setUseOnOutOfMemory(boolean lends) {
        checkOpen();
        pools.setUseOnOutOfMemory(id, lends);
    }

    /** Sets whether it hands out whole segments instead of splitting them; off at first. */
    public void setNoSplit(boolean noSplit) {
        checkOpen();
        pools.setNoSplit(id, noSplit);
    }

    /** Returns the addresses of its buffers that are not yet closed. */
    public Set<Long> liveAddresses() {
        return whileOpen(() -> context.allocator().liveBlocks(id).stream()
                .map(LiveBlock::address)
                .collect(Collectors.toUnmodifiableSet()));
    }

    /** Returns its segments and blocks as they are now, with the whole device's history. */
    public MemorySnapshot snapshot() {
        return whileOpen(() -> context.allocator().snapshot(id));
    }

    /** Notes which of its blocks are live now. It copies no bytes and holds no memory. */
    public PoolCheckpoint checkpoint() {
        return whileOpen(() -> new PoolCheckpoint(context.allocator().checkpoint(id)));
    }

    /**
     * Frees every live block of the pool, which makes their buffers stale, and allocates the checkpoint's blocks again at
     * their addresses. It first waits for other streams that used a freed block. No other thread may allocate from the
     * pool meanwhile. Segments made since the checkpoint stay reserved, and free.
     *
     * @throws BadArgumentException with nothing freed, if the checkpoint is another pool's, its memory has been released,
     *     or a block is shared with another process
     */
    public PoolRestore restore(PoolCheckpoint checkpoint) {
        if (!checkpoint.pool().equals(id)) {
            throw new BadArgumentException(
                    "The " + this + " cannot restore a checkpoint of pool " + checkpoint.pool() + ".");
        }
        return whileOpen(
                () -> new PoolRestore(device, context, context.allocator().restore(checkpoint.state())));
    }

    /**
     * Gives up this handle, once its use has ended. With the last one, the pool's free segments go back to the driver. Its
     * buffers stay valid, and their segments go when the cache is next emptied after they are closed.
     */
    @Override
    public void close() {
        markClosed();
    }

    /** Takes this thread's allocations for a caller that holds the pool, whose handle may have been closed. */
    Registration routeHeld() {
        Thread owner = Thread.currentThread();
        pools.begin(id, stream -> Thread.currentThread() == owner);
        return () -> {
            pools.end(id);
            pools.release(id);
        };
    }

    void checkIsOn(DeviceStream stream) {
        if (stream.context() != context) {
            throw new BadArgumentException("The " + stream + " cannot allocate from the " + this + ".");
        }
    }

    private void acquireUsable() {
        context.driver().checkUsable();
        acquire();
    }

    private <T> T whileOpen(Supplier<T> action) {
        acquireUsable();
        try {
            return action.get();
        } finally {
            release();
        }
    }

    @Override
    void dispose() {
        try {
            pools.release(id);
            if (!context.backendResources().gate().hasEnded()) {
                Cleanup.unlessGone(() -> context.allocator().emptyCache(id));
            }
        } finally {
            handleEntry.end();
        }
    }

    @Override
    public String toString() {
        return "memory pool " + id + " of " + device;
    }
}
