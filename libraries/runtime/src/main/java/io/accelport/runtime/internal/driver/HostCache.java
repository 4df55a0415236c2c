package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.runtime.internal.flight.DriverCall;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.runtime.internal.flight.MemoryKind;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/**
 * One backend's cache of host memory, which is pinned if the backend can pin. Sizes are rounded up to powers of two, and
 * a block is reused only for its own size. A block comes back here once no queued copy uses it.
 */
public final class HostCache {
    private static final int ALIGNMENT = 64;
    private static final long SMALLEST_BLOCK = 512;
    private static final long LARGEST_ROUNDED = 1L << 62;

    private final BackendResources backendResources;

    /** It never blocks, so it can be changed while a device is bound. */
    private final Set<HostBlock> all = new ConcurrentSkipListSet<>(Comparator.comparingLong(HostBlock::address));

    private final Map<Long, Deque<HostBlock>> idle = new HashMap<>();
    private long idleBytes;

    HostCache(BackendResources backendResources) {
        this.backendResources = backendResources;
    }

    public HostBlock allocate(DeviceDriver driver, long bytes) {
        driver.checkUsable();
        CacheSettings settings = backendResources.settings();
        boolean round = bytes <= Math.min(settings.pinnedMaxRoundThreshold(), LARGEST_ROUNDED)
                && powerOfTwoFor(bytes) <= settings.pinnedMaxCachedSize();
        long size = round ? powerOfTwoFor(bytes) : bytes;
        HostBlock block = takeIdle(size, bytes);
        if (block == null
                && !settings.pinnedUseBackgroundThreads()
                && backendResources.completions().reap()) {
            block = takeIdle(size, bytes);
        }
        if (block != null) {
            return block;
        }
        try {
            return allocateNew(driver, size);
        } catch (OutOfDeviceMemoryException full) {
            backendResources.synchronizeHealthyDevices();
            empty();
            return allocateNew(driver, bytes);
        }
    }

    /** Takes a block back at once. */
    public void free(HostBlock block) {
        if (block.size() > backendResources.settings().pinnedMaxCachedSize() || backendResources.isDraining()) {
            giveUp(block);
        } else {
            synchronized (idle) {
                idle.computeIfAbsent(block.size(), size -> new ArrayDeque<>()).addFirst(block);
                idleBytes += block.size();
            }
        }
    }

    /** Takes a block back when the work queued on the driver stream so far has finished. */
    public void freeAfter(DriverStream driverStream, HostBlock block) {
        afterCopies(driverStream, () -> free(block));
    }

    /** Runs an action that gives host memory back, when the work queued on the driver stream so far has finished. */
    public void afterCopies(DriverStream driverStream, Runnable action) {
        driverStream.afterWork(action, backendResources.settings().pinnedUseBackgroundThreads());
    }

    /** Gives every block that is not in use back to the system. */
    public void empty() {
        backendResources.completions().reap();
        List<HostBlock> blocks = new ArrayList<>();
        synchronized (idle) {
            idle.values().forEach(blocks::addAll);
            idle.clear();
            idleBytes = 0;
        }
        blocks.forEach(this::giveUp);
    }

    public long reservedBytes() {
        return all.stream().mapToLong(HostBlock::size).sum();
    }

    public long cachedBytes() {
        synchronized (idle) {
            return idleBytes;
        }
    }

    void release() {
        List.copyOf(all).forEach(this::giveUp);
    }

    private static long powerOfTwoFor(long bytes) {
        return bytes <= SMALLEST_BLOCK ? SMALLEST_BLOCK : Long.highestOneBit(bytes - 1) << 1;
    }

    /** A block of the exact size is left when there was no room for a rounded one. */
    private @Nullable HostBlock takeIdle(long rounded, long exact) {
        HostBlock block = takeIdle(rounded);
        return block != null ? block : takeIdle(exact);
    }

    private @Nullable HostBlock takeIdle(long size) {
        synchronized (idle) {
            Deque<HostBlock> blocks = idle.get(size);
            HostBlock block = blocks == null ? null : blocks.pollFirst();
            idleBytes -= block == null ? 0 : size;
            return block;
        }
    }

    private HostBlock allocateNew(DeviceDriver driver, long size) {
        boolean pin = driver.supports(PinnedMemory.class);
        DriverCall call = FlightEvents.beginAllocation();
        HostBlock block = driver.keep(
                backend -> {
                    long address = pin
                            ? backend.require(PinnedMemory.class).allocatePinned(driver.ordinal(), size)
                            : HostMemory.allocate(size, ALIGNMENT);
                    return new HostBlock(address, size, driver, pin);
                },
                all::add);
        call.succeeded(driver.id(), MemoryKind.HOST, block.address(), size);
        return block;
    }

    /** A block that the driver cannot be asked to free now stays on the books, and goes when the backend closes. */
    private void giveUp(HostBlock block) {
        try (Cleanup cleanup = new Cleanup("host memory")) {
            cleanup.attempt(() -> {
                DriverCall call = FlightEvents.beginFree();
                if (freeIfHeld(block)) {
                    call.succeeded(block.driver().id(), MemoryKind.HOST, block.address(), block.size());
                }
            });
        }
    }

    private boolean freeIfHeld(HostBlock block) {
        DeviceDriver driver = block.driver();
        if (block.pinned()) {
            return driver.call(backend -> {
                boolean held = all.remove(block);
                if (held) {
                    unpin(backend.require(PinnedMemory.class), block);
                }
                return held;
            });
        }
        boolean held = all.remove(block);
        if (held) {
            HostMemory.free(block.address());
        }
        return held;
    }

    private void unpin(PinnedMemory memory, HostBlock block) {
        try {
            memory.freePinned(block.driver().ordinal(), block.address(), block.size());
        } catch (RuntimeException e) {
            // A lost device may have freed it all the same, so that is never tried again.
            if (!(e instanceof DeviceLostException)) {
                all.add(block);
            }
            throw e;
        }
    }
}
