package io.accelport.runtime;

import io.accelport.allocator.internal.cache.Share;
import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.IpcSegments;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;

/**
 * A range that other processes may open. Until this is closed its memory is neither reused nor released, even if its
 * buffer is closed. No driver tells when importers are done, so close it once they have said so.
 */
public final class SharedMemory extends Handle implements AutoCloseable {
    private final DeviceContext context;
    private final Share share;
    private final SharedRange range;
    private final OpenHandles.Entry handleEntry;

    private SharedMemory(DeviceContext context, Share share, DeviceSlice slice) {
        this.context = context;
        this.share = share;
        this.range = new SharedRange(
                context.driver().id().type().name(),
                share.handle(),
                share.segmentSize(),
                share.offset() + slice.offset(),
                slice.size());
        this.handleEntry = context.backendResources()
                .openHandles()
                .add("shared memory", context.driver().id(), slice.size());
    }

    static SharedMemory export(DeviceSlice slice) {
        return new SharedMemory(slice.buffer().context(), slice.buffer().share(), slice);
    }

    static DeviceBuffer open(byte[] handle, DeviceStream stream) {
        SharedRange range = SharedRange.decode(handle);
        DeviceContext context = stream.context();
        if (!range.deviceType.equals(context.driver().id().type().name())) {
            throw new BadArgumentException("This memory was shared by a " + range.deviceType + " device, so "
                    + stream.device() + " cannot open it.");
        }
        stream.checkOpen();
        IpcSegments.Import mapping = context.ipc().open(range.driverHandle, range.segmentSize);
        try {
            return stream.borrow(mapping.address() + range.offset, range.size, mapping::close);
        } catch (Throwable e) {
            mapping.close();
            throw e;
        }
    }

    /** Returns the bytes to send to another process, for its {@link DeviceMemory#openShared}. */
    public byte[] handle() {
        checkOpen();
        context.driver().checkUsable();
        return range.encode();
    }

    /** Lets the memory be reused once its buffer is closed too. */
    @Override
    public void close() {
        markClosed();
    }

    @Override
    void dispose() {
        try {
            Cleanup.unlessGone(share::close);
        } finally {
            handleEntry.end();
        }
    }

    @Override
    public String toString() {
        return "shared memory of " + range.size + " bytes on "
                + context.driver().id();
    }
}
