package io.accelport.runtime;

import io.accelport.runtime.driver.Holds;
import io.accelport.runtime.driver.Marker;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A range of device memory, opened to a channel such as a socket by the backend's transport converter. It comes from
 * {@link DeviceStream#prepareToSend} or {@link DeviceStream#prepareToReceive}, and keeps the range alive until it is
 * closed. The region may be the device's own memory, so nothing else may change the range meanwhile.
 */
public final class Transfer extends Handle implements AutoCloseable {
    private final DeviceStream stream;
    private final DeviceSlice slice;
    private final Conversion conversion;
    private final AtomicBoolean mayLand;
    private final Holds.Hold hold;

    private Transfer(DeviceStream stream, DeviceSlice slice, Conversion conversion, boolean receiving) {
        this.stream = stream;
        this.slice = slice;
        this.conversion = conversion;
        this.mayLand = new AtomicBoolean(receiving);
        this.hold = stream.context()
                .tenant()
                .holds()
                .add("transfer", stream.device().id(), slice.size());
    }

    static Transfer start(DeviceStream stream, DeviceSlice slice, boolean receiving) {
        stream.enter();
        try {
            long address = slice.buffer().acquireFor(stream.lane()) + slice.offset();
            try {
                Conversion conversion = receiving
                        ? Conversion.toReceive(stream.lane(), address, slice.size())
                        : Conversion.toSend(stream.lane(), address, slice.size());
                return new Transfer(stream, slice, conversion, receiving);
            } catch (Throwable e) {
                slice.buffer().release();
                throw e;
            }
        } catch (Throwable e) {
            stream.exit();
            throw e;
        }
    }

    /**
     * Returns the memory that the channel reads or writes once the transfer is {@link #ready}. Like an address, it is not
     * checked: using it after the transfer or its backend has closed can crash the JVM.
     */
    public HostRegion region() {
        checkOpen();
        stream.context().tenant().lineage().checkAlive();
        return conversion.region();
    }

    /** Returns a future that completes when the channel may touch the region. */
    public CompletableFuture<@Nullable Void> ready() {
        Marker marker = conversion.ready();
        if (marker == null) {
            checkOpen();
            return CompletableFuture.completedFuture(null);
        }
        return DeviceEvent.completionOf(this, marker, stream.context());
    }

    /** Blocks until the channel may touch the region. */
    public void awaitReady() {
        acquire();
        try {
            conversion.await();
        } finally {
            release();
        }
    }

    /**
     * Makes later work on the stream see the bytes that the channel wrote. It does not wait.
     *
     * @throws BadArgumentException if the transfer sends, or has landed already
     */
    public void land() {
        acquire();
        try {
            if (!mayLand.getAndSet(false)) {
                throw new BadArgumentException("Only a transfer that receives can land, and only once.");
            }
            conversion.land();
        } finally {
            release();
        }
    }

    /** Ends the transfer, once the channel has finished with the region. It does not wait. */
    @Override
    public void close() {
        markClosed();
        hold.end();
    }

    @Override
    void dispose() {
        try {
            conversion.close();
            slice.buffer().release();
        } finally {
            stream.exit();
        }
    }

    @Override
    public String toString() {
        return "transfer of the " + slice;
    }
}
