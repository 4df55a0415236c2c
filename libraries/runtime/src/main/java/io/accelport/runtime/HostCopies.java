package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.HostBlock;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * Copies between the host and the device of one driver stream. Memory that a driver can be given is kept alive until the copy has
 * run; any other is staged through the backend's host cache, a chunk at a time.
 */
final class HostCopies {
    static final int CHUNK_BYTES = 4 << 20;

    /** One call waits for its stream rather than pin more than this many chunks. */
    static final int MOST_CHUNKS_QUEUED = 16;

    private final DriverStream driverStream;
    private final DeviceDriver driver;
    private final BackendResources backendResources;

    HostCopies(DriverStream driverStream) {
        this.driverStream = driverStream;
        this.driver = driverStream.context().driver();
        this.backendResources = driverStream.context().backendResources();
    }

    void upload(Buffer source, DeviceSlice target) {
        HostElements elements = new HostElements(source);
        Bounds.checkFits(elements.bytes(), target.size());
        using(Access.WRITE, target, elements.bytes(), address -> {
            if (source instanceof ByteBuffer bytes && bytes.isDirect()) {
                HostRegion region = HostRegion.of(bytes);
                keepingReachable(region, () -> queueUpload(region, address));
            } else {
                uploadStaged((chunk, offset) -> elements.copyTo(offset, chunk), address, elements.bytes());
            }
        });
    }

    void download(DeviceSlice source, Buffer target) {
        HostElements elements = new HostElements(target);
        elements.checkCanTake(source.size());
        using(Access.READ, source, source.size(), address -> {
            if (target instanceof ByteBuffer bytes && bytes.isDirect()) {
                HostRegion region = HostRegion.of(bytes).slice(0, source.size());
                keepingReachable(region, () -> queueDownload(address, region));
            } else {
                downloadStaged(address, source.size(), elements::copyFrom);
            }
        });
    }

    void upload(HostSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostBuffer host = checked(source);
        using(Access.WRITE, target, source.size(), address -> {
            if (host.backendResources() == backendResources) {
                keepingAcquired(host, () -> queueUpload(host.region(source.offset(), source.size()), address));
            } else {
                // Its own backend could be revoked, and free it, while this driver stream's copy was still queued.
                uploadStaged(
                        (chunk, offset) ->
                                host.access(source.offset() + offset, chunk.size(), part -> part.copyTo(chunk)),
                        address,
                        source.size());
            }
        });
    }

    void download(DeviceSlice source, HostSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostBuffer host = checked(target);
        using(Access.READ, source, source.size(), address -> {
            if (host.backendResources() == backendResources) {
                keepingAcquired(host, () -> queueDownload(address, host.region(target.offset(), source.size())));
            } else {
                downloadStaged(
                        address,
                        source.size(),
                        (chunk, offset) -> host.access(target.offset() + offset, chunk.size(), chunk::copyTo));
            }
        });
    }

    private HostBuffer checked(HostSlice slice) {
        HostBuffer host = slice.buffer();
        host.checkOpen();
        if (host.backendResources().services() != backendResources.services()) {
            throw new BadArgumentException("The " + host + " belongs to another Accelport instance.");
        }
        return host;
    }

    private void using(Access access, DeviceSlice slice, long bytes, LongConsumer copy) {
        access.use(slice, driverStream, address -> {
            driver.checkUsable();
            if (bytes > 0) {
                copy.accept(address);
            }
        });
    }

    // In both of these a call that throws may have queued a part of its copy.

    // The fence is not about this frame: the waiting action is what holds the region.
    @SuppressWarnings("ReachabilityFenceUsage")
    private void keepingReachable(HostRegion region, Runnable copy) {
        try {
            copy.run();
        } finally {
            driverStream.afterWork(() -> Reference.reachabilityFence(region), true);
        }
    }

    private void keepingAcquired(HostBuffer host, Runnable copy) {
        host.acquire();
        try {
            copy.run();
        } finally {
            backendResources.hostCache().afterCopies(driverStream, host::release);
        }
    }

    private void uploadStaged(ObjLongConsumer<HostRegion> capture, long address, long bytes) {
        for (long chunks = 0; chunks * CHUNK_BYTES < bytes; chunks++) {
            if (chunks > 0 && chunks % MOST_CHUNKS_QUEUED == 0) {
                driverStream.synchronize();
                backendResources.completions().reap();
            }
            long offset = chunks * CHUNK_BYTES;
            long length = Math.min(CHUNK_BYTES, bytes - offset);
            HostBlock block = backendResources.hostCache().allocate(driver, length);
            try {
                HostRegion chunk = block.region(length);
                backendResources.whileOpen(() -> capture.accept(chunk, offset));
                queueUpload(chunk, address + offset);
            } finally {
                backendResources.hostCache().freeAfter(driverStream, block);
            }
        }
    }

    private void downloadStaged(long address, long bytes, ObjLongConsumer<HostRegion> deliver) {
        HostBlock block = backendResources.hostCache().allocate(driver, Math.min(CHUNK_BYTES, bytes));
        try {
            for (long done = 0; done < bytes; done += CHUNK_BYTES) {
                long offset = done;
                HostRegion chunk = block.region(Math.min(CHUNK_BYTES, bytes - offset));
                queueDownload(address + offset, chunk);
                driverStream.synchronize();
                backendResources.whileOpen(() -> deliver.accept(chunk, offset));
            }
        } catch (Throwable e) {
            backendResources.hostCache().freeAfter(driverStream, block);
            throw e;
        }
        backendResources.hostCache().free(block);
        driverStream.afterWait();
    }

    private void queueUpload(HostRegion source, long target) {
        driver.run(backend -> backend.memory().upload(driver.ordinal(), driverStream.handle(), source, target));
    }

    private void queueDownload(long source, HostRegion target) {
        driver.run(backend -> backend.memory().download(driver.ordinal(), driverStream.handle(), source, target));
    }
}
