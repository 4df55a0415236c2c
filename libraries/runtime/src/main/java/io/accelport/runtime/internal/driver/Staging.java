package io.accelport.runtime.internal.driver;

import io.accelport.spi.HostRegion;
import java.util.function.ObjLongConsumer;

/**
 * Copies between one stream's device and host memory that the driver is not given. They go through blocks of the host
 * cache, a chunk at a time, and a stream with too many blocks queued is waited for.
 */
public final class Staging {
    public static final int CHUNK_BYTES = 4 << 20;
    public static final long MOST_BYTES_QUEUED = 64 << 20;

    /** Each queued download has an event of its own, so a small one counts as this much. */
    private static final long LEAST_DOWNLOAD_BYTES = 64 << 10;

    private final DriverStream stream;
    private final DeviceDriver driver;
    private final HostCache cache;

    public Staging(DriverStream stream) {
        this.stream = stream;
        this.driver = stream.context().driver();
        this.cache = stream.context().backendResources().hostCache();
    }

    /** Waits, if it must, until the stream may queue so many more bytes. */
    public void awaitRoom(long bytes) {
        PendingWork pending = stream.pending();
        if (pending.stagedBytes() + bytes > MOST_BYTES_QUEUED) {
            pending.reap();
        }
        if (pending.stagedBytes() + bytes > MOST_BYTES_QUEUED) {
            stream.synchronize();
            pending.reap();
        }
    }

    /** Queues an upload of what a function writes to each chunk, given the chunk's offset. */
    public void upload(ObjLongConsumer<HostRegion> capture, long address, long bytes) {
        long chunkBytes = cache.chunkBytes();
        for (long offset = 0; offset < bytes; offset += chunkBytes) {
            long length = Math.min(chunkBytes, bytes - offset);
            awaitRoom(length);
            HostBlock block = cache.allocateStaging(stream, length);
            HostRegion chunk = block.region(length);
            try {
                capture.accept(chunk, offset);
            } catch (Throwable e) {
                cache.freeStaging(block);
                throw e;
            }
            try {
                queueUpload(chunk, address + offset);
            } finally {
                freeAfterWork(block);
            }
        }
    }

    /** Passes each chunk of a range to a function on the calling thread, and so blocks. */
    public void download(long address, long bytes, ObjLongConsumer<HostRegion> deliver) {
        long chunkBytes = Math.min(cache.chunkBytes(), bytes);
        HostBlock block = cache.allocateStaging(stream, chunkBytes);
        boolean queued = false;
        try {
            for (long offset = 0; offset < bytes; offset += chunkBytes) {
                HostRegion chunk = block.region(Math.min(chunkBytes, bytes - offset));
                queued = true;
                queueDownload(address + offset, chunk);
                stream.synchronize();
                queued = false;
                stream.pending().deliverDownloads();
                deliver.accept(chunk, offset);
            }
        } finally {
            if (queued) {
                freeAfterWork(block);
            } else {
                cache.freeStaging(block);
            }
        }
        stream.afterWait();
    }

    /** Queues a download to memory that any thread may write. Whoever finds a chunk finished copies it on. */
    public void downloadLater(long address, HostRegion target) {
        long chunkBytes = cache.chunkBytes();
        for (long offset = 0; offset < target.size(); offset += chunkBytes) {
            HostRegion part = target.slice(offset, Math.min(chunkBytes, target.size() - offset));
            long weight = Math.max(LEAST_DOWNLOAD_BYTES, part.size());
            awaitRoom(weight);
            HostBlock block = cache.allocateStaging(stream, part.size());
            HostRegion chunk = block.region(part.size());
            DriverEvent event;
            try {
                queueDownload(address + offset, chunk);
                event = stream.mark(false);
            } catch (Throwable e) {
                freeAfterWork(block);
                throw e;
            }
            Runnable forget = stream.pending().completions().downloads().add(part, QueuedDownloads.Route.STAGED);
            Runnable release = () -> {
                forget.run();
                cache.freeStaging(block);
            };
            stream.pending().releaseAfter(event, release, true, weight, () -> chunk.copyTo(part));
        }
    }

    private void freeAfterWork(HostBlock block) {
        stream.afterWork(() -> cache.freeStaging(block), cache.reclaimsInBackground(), block.size());
    }

    public void queueUpload(HostRegion source, long target) {
        driver.run(backend -> backend.memory().upload(driver.ordinal(), stream.handle(), source, target));
    }

    public void queueDownload(long source, HostRegion target) {
        driver.run(backend -> backend.memory().download(driver.ordinal(), stream.handle(), source, target));
    }
}
