package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.QueuedDownloads;
import io.accelport.runtime.internal.driver.QueuedDownloads.Route;
import io.accelport.runtime.internal.driver.Staging;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.internal.OffHeap;
import io.accelport.spi.memory.PinnedMemory;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies between the host and the device of one stream. Queued work is left with a {@link HostBuffer}, which it holds, or
 * with the target of a download that only the garbage collector frees. All other memory is touched only during the call,
 * by the calling thread and through the JDK, which refuses what has been freed or belongs to another thread.
 */
final class HostCopies {
    private final DriverStream driverStream;
    private final DeviceDriver driver;
    private final BackendResources backendResources;
    private final Staging staging;

    HostCopies(DriverStream driverStream) {
        this.driverStream = driverStream;
        this.driver = driverStream.context().driver();
        this.backendResources = driverStream.context().backendResources();
        this.staging = new Staging(driverStream);
    }

    void upload(Buffer source, DeviceSlice target) {
        HostElements elements = new HostElements(source);
        Bounds.checkFits(elements.bytes(), target.size());
        HostSlice viewed = ownSlice(elements, elements.bytes());
        if (viewed != null) {
            upload(viewed, target);
            return;
        }
        using(Access.WRITE, target, elements.bytes(), address -> {
            if (!(source instanceof ByteBuffer bytes && uploadAfterDownload(bytes, address))) {
                awaitDownloads(elements, elements.bytes());
                staging.upload(
                        (chunk, offset) -> elements.access(backendResources, () -> elements.copyTo(offset, chunk)),
                        address,
                        elements.bytes());
            }
        });
    }

    /** Queues an upload behind the driver's own download to its source. Returns false if there is no such download. */
    @SuppressWarnings(
            "ReachabilityFenceUsage") // The fence is not about this frame: the waiting action holds the region.
    private boolean uploadAfterDownload(ByteBuffer source, long address) {
        QueuedDownloads downloads = backendResources.completions().downloads();
        if (downloads.isEmpty() || !isCollected(source) || needsPinnedMemory()) {
            return false;
        }
        HostRegion region = HostRegion.of(source);
        if (downloads.into(region) == null) {
            return false;
        }
        driverStream.pending().reap();
        if (downloads.into(region) != Route.DIRECT) {
            return false;
        }
        try {
            staging.queueUpload(region, address);
        } finally {
            driverStream.afterWork(() -> Reference.reachabilityFence(region), true);
        }
        return true;
    }

    /** Keeps a source from being captured before a queued download has written it, through whichever view. */
    private void awaitDownloads(HostElements source, long bytes) {
        if (hasQueuedDownload(source, bytes)) {
            driverStream.pending().reap();
            if (hasQueuedDownload(source, bytes)) {
                driverStream.synchronize();
                driverStream.pending().afterWait();
            }
        }
    }

    private boolean hasQueuedDownload(HostElements source, long bytes) {
        HostBuffer owner = source.owner();
        if (owner != null) {
            return owner.hasQueuedDownload();
        }
        QueuedDownloads downloads = backendResources.completions().downloads();
        HostRegion place = downloads.isEmpty() ? null : source.placeOf(bytes);
        return place != null && downloads.into(place) != null;
    }

    void download(DeviceSlice source, Buffer target) {
        HostElements elements = new HostElements(target);
        elements.checkCanTake(source.size());
        HostSlice viewed = ownSlice(elements, source.size());
        if (viewed != null) {
            download(source, viewed);
            return;
        }
        using(Access.READ, source, source.size(), address -> {
            if (target instanceof ByteBuffer bytes && isCollected(bytes)) {
                queueDownload(address, HostRegion.of(bytes).slice(0, source.size()));
            } else {
                staging.download(
                        address,
                        source.size(),
                        (chunk, offset) -> elements.access(backendResources, () -> elements.copyFrom(chunk, offset)));
            }
        });
    }

    private void queueDownload(long address, HostRegion target) {
        if (needsPinnedMemory()) {
            staging.downloadLater(address, target);
            return;
        }
        Runnable forget = backendResources.completions().downloads().add(target, Route.DIRECT);
        try {
            staging.queueDownload(address, target);
        } finally {
            // A call that throws may have queued a part of its copy.
            driverStream.afterWork(forget, true);
        }
    }

    void upload(HostSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostBuffer host = checked(source);
        using(Access.WRITE, target, source.size(), address -> {
            if (isForDriver(host)) {
                host.acquire();
                queueThen(
                        () -> staging.queueUpload(host.region(source.offset(), source.size()), address), host::release);
            } else {
                // Its own backend could be revoked, and free it, while this stream's copy was still queued.
                staging.upload(
                        (chunk, offset) -> host.access(
                                backendResources,
                                () -> host.region(source.offset() + offset, chunk.size())
                                        .copyTo(chunk)),
                        address,
                        source.size());
            }
        });
    }

    void download(DeviceSlice source, HostSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostBuffer host = checked(target);
        using(Access.READ, source, source.size(), address -> {
            if (isForDriver(host)) {
                host.beginDownload();
                queueThen(
                        () -> staging.queueDownload(address, host.region(target.offset(), source.size())),
                        host::endDownload);
            } else {
                staging.download(
                        address,
                        source.size(),
                        (chunk, offset) -> host.access(
                                backendResources,
                                () -> chunk.copyTo(host.region(target.offset() + offset, chunk.size()))));
            }
        });
    }

    void upload(HostSegment source, DeviceSlice target) {
        Bounds.checkFits(source.bytes(), target.size());
        using(Access.WRITE, target, source.bytes(), address -> {
            awaitDownloads(source.start(), source.bytes());
            staging.upload(whileOpen(source, source::copyTo), address, source.bytes());
        });
    }

    void download(DeviceSlice source, HostSegment target) {
        target.checkCanTake(source.size());
        using(
                Access.READ,
                source,
                source.size(),
                address -> staging.download(address, source.size(), whileOpen(target, target::copyFrom)));
    }

    /** Fills all of the target. */
    void upload(FileChannel file, long position, DeviceSlice target) throws IOException {
        long size = file.size();
        if (position < 0 || target.size() > size - position) {
            throw new BadArgumentException(
                    target.size() + " bytes at position " + position + " are outside a file of " + size + " bytes.");
        }
        try {
            using(
                    Access.WRITE,
                    target,
                    target.size(),
                    address -> staging.upload(
                            whileOpen((chunk, offset) -> read(file, position + offset, chunk)),
                            address,
                            target.size()));
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static void read(FileChannel file, long position, HostRegion chunk) {
        ByteBuffer window = chunk.window(0, (int) chunk.size());
        try {
            while (window.hasRemaining()) {
                if (file.read(window, position + window.position()) < 0) {
                    throw new EOFException("The file was cut to " + file.size() + " bytes while it was being copied.");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps a closing backend from freeing a chunk under the function. */
    private ObjLongConsumer<HostRegion> whileOpen(ObjLongConsumer<HostRegion> access) {
        return (chunk, offset) -> backendResources.whileOpen(() -> access.accept(chunk, offset));
    }

    /** Also keeps the host buffer that a segment may be a view of, and refuses a buffer that has been closed. */
    private ObjLongConsumer<HostRegion> whileOpen(HostSegment segment, ObjLongConsumer<HostRegion> access) {
        return (chunk, offset) -> segment.start().access(backendResources, () -> access.accept(chunk, offset));
    }

    /** Returns the range of this backend's host buffer that the elements are a view of, or null. */
    private @Nullable HostSlice ownSlice(HostElements elements, long bytes) {
        HostSlice viewed = elements.asHostSlice(bytes);
        return viewed != null && isForDriver(viewed.buffer()) ? viewed : null;
    }

    private boolean isForDriver(HostBuffer host) {
        return host.backendResources() == backendResources;
    }

    private static boolean isCollected(ByteBuffer buffer) {
        return buffer.isDirect() && OffHeap.ACCESS.isCollected(buffer);
    }

    private boolean needsPinnedMemory() {
        return driver.ask(backend -> backend.memory().needsPinnedMemory()) && driver.supports(PinnedMemory.class);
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

    private void queueThen(Runnable copy, Runnable release) {
        try {
            copy.run();
        } finally {
            driverStream.afterWork(release, backendResources.hostCache().reclaimsInBackground());
        }
    }
}
