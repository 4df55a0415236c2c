package io.accelport.runtime;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.SegmentSource;
import io.accelport.allocator.SpillHandler;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.MemoryChoices;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One device's caching allocator. Buffers come from {@link DeviceStream#allocate}. Any thread may call.
 *
 * <p>The budget, the memory fraction, the caching switch, the history's options and all listeners stay in force when the backend is
 * swapped. Statistics, recorded history and pools belong to the memory, so they carry over only in a handover.
 */
public final class DeviceMemory {
    private final Device device;
    private final RawAllocations raw;

    DeviceMemory(Device device) {
        this.device = device;
        this.raw = new RawAllocations(device);
    }

    /**
     * Returns {@code native}, {@code shared} or {@code stitched}. It is {@code native} while caching is off, and in place
     * of {@code stitched} on a device that cannot map a page twice.
     */
    public String allocatorName() {
        return allocator().strategy().name().toLowerCase(Locale.ROOT);
    }

    /** Returns the allocator's statistics as they are now. */
    public MemoryStats stats() {
        return allocator().stats();
    }

    /** Sets each peak to its current value. */
    public void resetPeakStats() {
        allocator().resetPeakStats();
    }

    /** Sets the totals added and removed, and the counts of driver calls, retries and failures, to 0. */
    public void resetAccumulatedStats() {
        allocator().resetAccumulatedStats();
    }

    /** Returns how much memory the driver has left, which does not count what is cached here. */
    public long freeBytes() {
        DeviceDriver driver = device.context().driver();
        return driver.call(backend -> backend.memory().freeBytes(driver.ordinal()));
    }

    /** Returns the size of the largest free block, of any stream or pool. */
    public long largestCachedBlock() {
        return allocator().largestCachedBlock();
    }

    /**
     * Returns the driver allocation, or the run of mapped pages, that contains an address. The result is empty if this
     * allocator does not hold the address.
     */
    public Optional<MemorySnapshot.Segment> baseAllocation(long address) {
        return allocator().baseAllocation(address);
    }

    /** Returns every segment and block as they are now, with the recorded history. Allocations pause meanwhile. */
    public MemorySnapshot snapshot() {
        return allocator().snapshot();
    }

    /** Returns the controls of the allocator's history. */
    public MemoryHistory history() {
        return new MemoryHistory(device);
    }

    /**
     * Limits the memory held from the driver to a share of the device; what is already held stays. It overrides the
     * setting {@code per_process_memory_fraction} until that next changes.
     *
     * @param fraction from 0 to 1, which is no limit
     */
    public void setMemoryFraction(double fraction) {
        choices().setFraction(fraction);
    }

    /** Returns the share of the device that the allocator may hold. */
    public double memoryFraction() {
        return allocator().memoryFraction();
    }

    /**
     * Limits the memory held from the driver to a number of bytes; what is already held stays. If a memory fraction is
     * set too, the lower limit holds.
     *
     * @param bytes 0 or more; {@link Long#MAX_VALUE} is no limit
     * @since 0.2
     */
    public void setBudget(long bytes) {
        choices().setBudget(bytes);
    }

    /**
     * Returns the most bytes that the allocator may hold: the lowest of the budget, the memory fraction's share and the
     * device's size.
     *
     * @since 0.2
     */
    public long budget() {
        return allocator().limit();
    }

    /**
     * Returns how often {@link DeviceStream#tryAllocate} has found no memory.
     *
     * @since 0.2
     */
    public long refusedAllocations() {
        return allocator().refusals();
    }

    /**
     * Turns caching on or off. While it is off, each buffer outside a private pool is its own driver allocation, which a
     * vendor's memory checker can then tell from its neighbours. What is already cached stays.
     */
    public void setCaching(boolean caching) {
        choices().setCaching(caching);
    }

    /** Tells whether freed memory is kept for reuse. */
    public boolean isCaching() {
        return allocator().isCaching();
    }

    /**
     * Waits for the work that still uses closed buffers, and returns every unused segment to the driver. Open private
     * pools keep their segments, and so do the default pools while any {@link MemoryPool#use} is in force.
     */
    public void emptyCache() {
        device.context().driver().checkUsable();
        device.context().driverStreams().collectDrained();
        allocator().emptyCache();
    }

    /** As {@link #emptyCache()}, but only for a private pool that has been closed, and whose buffers outlived it. */
    public void emptyCache(PoolId pool) {
        device.context().driver().checkUsable();
        allocator().emptyCache(pool);
    }

    /** As {@link #rawAllocate(long, DeviceStream)}, on the {@linkplain Device#currentStream current stream}. */
    public long rawAllocate(long bytes) {
        return rawAllocate(bytes, device.currentStream());
    }

    /**
     * Allocates memory that is known by its address alone, for a native library that asks through a callback. It is a
     * buffer in all but name, and must be given to {@link #rawFree}.
     *
     * @return its address; 0 for 0 bytes
     */
    public long rawAllocate(long bytes, DeviceStream stream) {
        return raw.allocate(own(stream), bytes);
    }

    /** As {@link DeviceStream#recordUse}, for an address from {@link #rawAllocate}. */
    public void rawRecordUse(long address, DeviceStream stream) {
        raw.recordUse(address, stream);
    }

    /**
     * Frees memory from {@link #rawAllocate} without waiting, and does nothing for 0.
     *
     * @throws BadArgumentException for any other address, or one that was already freed
     */
    public void rawFree(long address) {
        raw.free(address);
    }

    /** Creates a private pool with a new id. */
    public MemoryPool newPool() {
        return MemoryPool.open(device, pools -> pools.create(null));
    }

    /** Creates a private pool whose segments come from the caller. */
    public MemoryPool newPool(SegmentSource source) {
        Objects.requireNonNull(source, "source");
        return MemoryPool.open(device, pools -> pools.create(source));
    }

    /** Opens the private pool with this id once more, or creates it. */
    public MemoryPool pool(PoolId id) {
        return MemoryPool.open(device, pools -> {
            pools.retain(id, null);
            return id;
        });
    }

    /** Asks a handler to make room before a request fails, in place of any earlier handler. */
    public Registration setSpillHandler(SpillHandler handler) {
        return choices().setSpillHandler(Objects.requireNonNull(handler, "handler"))::run;
    }

    /**
     * Tells an observer of each request that fails, on its thread and with no lock held, just before it throws. This is
     * the moment to take a {@link #snapshot}. What the observer throws is logged.
     */
    public Registration onOutOfMemory(Consumer<? super OutOfMemoryEvent> observer) {
        return choices().addObserver(Objects.requireNonNull(observer, "observer"))::run;
    }

    /**
     * Makes a range of an allocated buffer available to other processes on this machine. Nothing orders their work after
     * this process's, so wait for the stream that writes it before sending the handle.
     *
     * @throws UnsupportedFeatureException if the backend cannot share memory, or not this memory: it is borrowed, mapped
     *     page by page, or from a pool's own source
     */
    public SharedMemory share(DeviceSlice slice) {
        if (slice.device() != device) {
            throw new BadArgumentException("The " + slice.buffer() + " cannot be shared through " + device + ".");
        }
        return SharedMemory.export(slice);
    }

    /** As {@link #openShared(byte[], DeviceStream)}, on the {@linkplain Device#currentStream current stream}. */
    public DeviceBuffer openShared(byte[] handle) {
        return openShared(handle, device.currentStream());
    }

    /**
     * Opens memory that another process shared, as a {@linkplain DeviceStream#borrow borrowed} buffer. Buffers of one
     * segment use one mapping, which ends after the last of them is closed and its work has finished.
     *
     * @param handle from {@link SharedMemory#handle}
     * @throws BadArgumentException if the handle is damaged, or is from another type of device
     */
    public DeviceBuffer openShared(byte[] handle, DeviceStream stream) {
        return SharedMemory.open(handle, own(stream));
    }

    /**
     * Lets kernels on this device use a peer's memory, including its mapped pages, now and later. Copies do this by
     * themselves.
     *
     * @return false if the device cannot reach that one, or it is this one
     */
    public boolean enablePeerAccess(Device peer) {
        return device.context().enablePeerAccess(peer.context());
    }

    /** Returns how much host memory the backend holds, for host buffers, for staging and in its cache. */
    public long hostReservedBytes() {
        return device.context().backendResources().hostCache().reservedBytes();
    }

    /** Returns how much of {@link #hostReservedBytes} is only cached. */
    public long hostCachedBytes() {
        return device.context().backendResources().hostCache().cachedBytes();
    }

    /** Gives the backend's cached host memory back to the system. */
    public void emptyHostCache() {
        device.context().backendResources().hostCache().empty();
    }

    private DeviceStream own(DeviceStream stream) {
        if (stream.device() != device) {
            throw new BadArgumentException("The " + stream + " is not a stream of this " + device + ".");
        }
        return stream;
    }

    private CachingAllocator allocator() {
        return device.context().allocator();
    }

    private MemoryChoices choices() {
        return device.context().memoryChoices();
    }
}
