package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One backend's cache of host memory, which is pinned if the backend can pin. Sizes are rounded up to powers of two, and
 * a block is reused only for its own size. A block comes back here once no queued copy uses it. It is <i>held</i> by a
 * user's handle, for as long as the user likes, or it is <i>staging</i> a copy, which ends by itself.
 */
public final class HostCache {
    private static final long SMALLEST_BLOCK = 512;
    private static final long LARGEST_ROUNDED = 1L << 62;

    /** How often, a millisecond apart, a request looks for room that other threads' copies are about to leave. */
    private static final int MOST_TRIES = 5000;

    private final BackendResources backendResources;
    private final HostBlocks blocks;
    private final IdleHostBlocks idle = new IdleHostBlocks();
    private final long cacheLimit;
    private final AtomicLong heldBytes = new AtomicLong();
    private final AtomicLong stagingBytes = new AtomicLong();
    private final AtomicBoolean trimming = new AtomicBoolean();

    HostCache(BackendResources backendResources) {
        this.backendResources = backendResources;
        this.blocks = new HostBlocks(backendResources.services().hostBudget());
        this.cacheLimit = backendResources.services().hostCacheLimit();
    }

    /** Returns a block for a user's handle to hold. */
    public HostBlock allocate(DeviceDriver driver, long bytes) {
        HostBlock block = obtain(driver, bytes, null);
        heldBytes.addAndGet(block.size());
        return block;
    }

    /** Takes a held block back at once. */
    public void free(HostBlock block) {
        heldBytes.addAndGet(-block.size());
        putBack(block);
    }

    /** Takes a held block back when the work queued on the stream so far has finished. */
    public void freeAfter(DriverStream driverStream, HostBlock block) {
        driverStream.afterWork(() -> free(block), reclaimsInBackground(), block.size());
    }

    HostBlock allocateStaging(DriverStream stream, long bytes) {
        HostBlock block = obtain(stream.context().driver(), bytes, stream);
        stagingBytes.addAndGet(block.size());
        return block;
    }

    void freeStaging(HostBlock block) {
        stagingBytes.addAndGet(-block.size());
        putBack(block);
    }

    public boolean reclaimsInBackground() {
        return backendResources.settings().pinnedUseBackgroundThreads();
    }

    /** Returns how much to stage at a time: a power of two that leaves room in the budget for other copies. */
    public long chunkBytes() {
        long room = Math.max(SMALLEST_BLOCK, (blocks.budget() - heldBytes.get()) / 4);
        return Math.min(Staging.CHUNK_BYTES, Long.highestOneBit(room));
    }

    private HostBlock obtain(DeviceDriver driver, long bytes, @Nullable DriverStream stream) {
        driver.checkUsable();
        CacheSettings settings = backendResources.settings();
        boolean round = bytes <= Math.min(settings.pinnedMaxRoundThreshold(), LARGEST_ROUNDED)
                && powerOfTwoFor(bytes) <= settings.pinnedMaxCachedSize();
        long size = round ? powerOfTwoFor(bytes) : bytes;
        HostBlock block = takeIdle(size, bytes);
        if (block == null && stream != null && stream.pending().reap()) {
            block = takeIdle(size, bytes);
        }
        if (block == null && !settings.pinnedUseBackgroundThreads()) {
            backendResources.completions().reapSome();
            block = takeIdle(size, bytes);
        }
        try {
            block = block != null ? block : blocks.allocate(driver, size);
        } catch (OutOfDeviceMemoryException full) {
            backendResources.synchronizeHealthyDevices();
            empty();
            block = blocks.allocate(driver, bytes);
        }
        return block != null ? block : makeRoom(driver, size, bytes, stream);
    }

    /** Evicts what is idle, then waits for the caller's own stream, and only then for the work of others. */
    private HostBlock makeRoom(DeviceDriver driver, long rounded, long bytes, @Nullable DriverStream stream) {
        Completions completions = backendResources.completions();
        boolean waitedForAll = false;
        for (int tries = 0; tries < MOST_TRIES && bytes <= blocks.budget(); tries++) {
            completions.reapAll();
            HostBlock block = takeIdle(rounded, bytes);
            block = block != null ? block : allocateEvicting(driver, rounded, bytes);
            if (block != null) {
                return block;
            }
            if (bytes > blocks.budget() - heldBytes.get() && (waitedForAll || completions.isEmpty())) {
                break;
            }
            if (stream != null && stream.pending().stagedBytes() > 0) {
                stream.synchronize();
            } else if (tries % 8 == 0 && !completions.isEmpty()) {
                backendResources.synchronizeHealthyDevices();
                waitedForAll = true;
            } else {
                Uninterruptibly.await(new CountDownLatch(1), TimeUnit.MILLISECONDS.toNanos(1));
            }
            driver.checkUsable();
        }
        throw new OutOfDeviceMemoryException(driver.id() + " is out of pinned host memory: asked for "
                + ByteSizes.format(bytes) + " of a budget of " + ByteSizes.format(blocks.budget())
                + ", of which host buffers and transfers hold " + ByteSizes.format(heldBytes.get())
                + ". Close some, or raise Options.hostMemoryBudget.");
    }

    private @Nullable HostBlock allocateEvicting(DeviceDriver driver, long rounded, long bytes) {
        long size = rounded <= blocks.budget() - heldBytes.get() ? rounded : bytes;
        HostBlock block = blocks.allocate(driver, size);
        while (block == null && evictOldest()) {
            block = blocks.allocate(driver, size);
        }
        return block;
    }

    private boolean evictOldest() {
        HostBlock oldest = idle.takeOldest();
        if (oldest != null) {
            blocks.free(oldest);
        }
        return oldest != null;
    }

    private void putBack(HostBlock block) {
        if (block.size() > backendResources.settings().pinnedMaxCachedSize() || backendResources.isDraining()) {
            blocks.free(block);
            return;
        }
        idle.add(block);
        if (idle.bytes() > cacheLimit && trimming.compareAndSet(false, true)) {
            // A driver's free may wait for the whole device, which one request's close must not.
            backendResources.services().callbacks().ownThreads().execute(this::trim);
        }
    }

    private void trim() {
        do {
            try {
                while (idle.bytes() > cacheLimit) {
                    evictOldest();
                }
            } finally {
                trimming.set(false);
            }
        } while (idle.bytes() > cacheLimit && trimming.compareAndSet(false, true));
    }

    /** Gives every block that is not in use back to the system. */
    public void empty() {
        backendResources.completions().reapAll();
        for (long left = idle.bytes(); left > 0; ) {
            HostBlock oldest = idle.takeOldest();
            if (oldest == null) {
                return;
            }
            left -= oldest.size();
            blocks.free(oldest);
        }
    }

    public long reservedBytes() {
        return blocks.reservedBytes();
    }

    public long cachedBytes() {
        return idle.bytes();
    }

    public long stagingBytes() {
        return stagingBytes.get();
    }

    void release() {
        empty();
        blocks.freeAll();
    }

    private static long powerOfTwoFor(long bytes) {
        return bytes <= SMALLEST_BLOCK ? SMALLEST_BLOCK : Long.highestOneBit(bytes - 1) << 1;
    }

    /** A block of the exact size is left when there was no room for a rounded one. */
    private @Nullable HostBlock takeIdle(long rounded, long exact) {
        HostBlock block = idle.take(rounded);
        return block != null ? block : idle.take(exact);
    }
}
