package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.HostBlock;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.internal.OffHeap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Off-heap host memory from {@link Device#allocateHost}, which the streams of that backend copy to and from without
 * blocking. It must be closed, and may be closed while such a copy is still queued.
 */
public final class HostBuffer extends Handle implements HostSlice, AutoCloseable {
    private final BackendResources backendResources;
    private final @Nullable HostBlock block;
    private final HostRegion region;
    private final OpenHandles.Entry handleEntry;
    private final AtomicInteger queuedDownloads = new AtomicInteger();

    HostBuffer(DeviceContext context, long bytes) {
        Bounds.checkSize(bytes);
        context.driver().checkUsable();
        backendResources = context.backendResources();
        block = bytes == 0 ? null : backendResources.hostCache().allocate(context.driver(), bytes);
        region = block == null ? HostRegion.at(0, 0) : block.region(bytes);
        handleEntry = backendResources
                .openHandles()
                .add("host buffer", context.driver().id(), bytes);
    }

    @Override
    public HostBuffer buffer() {
        return this;
    }

    @Override
    public long offset() {
        return 0;
    }

    @Override
    public long size() {
        return region.size();
    }

    @Override
    public long address() {
        checkOpen();
        backendResources.gate().checkAlive();
        return region.address();
    }

    /** Tells whether the memory is pinned, which it is wherever the backend can pin. */
    public boolean isPinned() {
        return block != null && block.pinned();
    }

    /** Gives the memory back without waiting. It is reused only after the copies that use it. */
    @Override
    public void close() {
        markClosed();
        handleEntry.end();
    }

    BackendResources backendResources() {
        return backendResources;
    }

    void beginDownload() {
        acquire();
        queuedDownloads.incrementAndGet();
    }

    void endDownload() {
        queuedDownloads.decrementAndGet();
        release();
    }

    boolean hasQueuedDownload() {
        return queuedDownloads.get() > 0;
    }

    /** The caller has acquired the buffer. */
    HostRegion region(long offset, long length) {
        return region.slice(offset, length);
    }

    /**
     * Runs code that touches this buffer and the host memory of a backend, which may be its own, while neither can be freed.
     */
    void access(BackendResources other, Runnable access) {
        acquire();
        try {
            backendResources.whileOpen(other == backendResources ? access : () -> other.whileOpen(access));
        } finally {
            release();
        }
    }

    /** Runs code that touches this buffer and a buffer's elements, while neither can be freed. */
    void access(HostElements elements, Runnable access) {
        acquire();
        try {
            elements.access(backendResources, access);
        } finally {
            release();
        }
    }

    /** Returns the range that a view shows. */
    HostSlice sliceOf(ByteBuffer view, long length) {
        checkOpen();
        return slice(length == 0 ? 0 : OffHeap.ACCESS.addressOf(view) - region.address(), length);
    }

    ByteBuffer view(long offset, long length) {
        if (length > Integer.MAX_VALUE) {
            throw new BadArgumentException("A ByteBuffer cannot show " + length + " bytes. Take slices below 2 GiB.");
        }
        return OffHeap.ACCESS.view(address() + offset, (int) length, this).order(ByteOrder.nativeOrder());
    }

    @Override
    void dispose() {
        if (block != null) {
            backendResources.hostCache().free(block);
        }
    }

    @Override
    public String toString() {
        return "host buffer of " + size() + " bytes";
    }
}
