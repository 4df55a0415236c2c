package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import java.util.Objects;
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
    private final Handle keeper;
    private final long bytes;
    private final Conversion conversion;
    private final AtomicBoolean mayLand;
    private final OpenHandles.Entry handleEntry;
    private volatile Runnable whenRevoked = () -> {};

    private Transfer(DeviceStream stream, Handle keeper, long bytes, Conversion conversion, boolean receiving) {
        this.stream = stream;
        this.keeper = keeper;
        this.bytes = bytes;
        this.conversion = conversion;
        this.mayLand = new AtomicBoolean(receiving);
        this.handleEntry = stream.context()
                .backendResources()
                .openHandles()
                .add("transfer", stream.device().id(), bytes, this::revoked);
    }

    static Transfer start(DeviceStream stream, DeviceSlice slice, boolean receiving) {
        stream.refuseInCapture("a transfer to or from a channel");
        stream.enter();
        try {
            Access access = receiving ? Access.WRITE : Access.READ;
            long address = access.acquire(slice, stream.driverStream());
            Transfer transfer = start(stream, slice.buffer(), address, slice.size(), receiving);
            slice.buffer().noteWork(stream.driverStream(), access);
            return transfer;
        } catch (Throwable e) {
            stream.exit();
            throw e;
        }
    }

    /** Takes over a use of the keeper, which keeps the range alive, and releases it even if this fails. */
    static Transfer start(DeviceStream stream, Handle keeper, long address, long bytes, boolean receiving) {
        try {
            Conversion conversion = receiving
                    ? Conversion.toReceive(stream.driverStream(), address, bytes)
                    : Conversion.toSend(stream.driverStream(), address, bytes);
            return new Transfer(stream, keeper, bytes, conversion, receiving);
        } catch (Throwable e) {
            keeper.release();
            throw e;
        }
    }

    /**
     * Sets what stops the channel if the backend closes before this transfer does. The action runs on the closing thread,
     * and the memory goes when it returns, so it must wait until the channel has let go. Set it before asking for the
     * {@link #region}.
     */
    public void onRevoke(Runnable stopChannel) {
        whenRevoked = Objects.requireNonNull(stopChannel, "stopChannel");
    }

    private void revoked() {
        whenRevoked.run();
    }

    /**
     * Returns the memory that the channel reads or writes once the transfer is {@link #ready}. Like an address, it is not
     * checked: using it after the transfer or its backend has closed can crash the JVM.
     */
    public HostRegion region() {
        checkOpen();
        stream.context().backendResources().gate().checkAlive();
        return conversion.region();
    }

    /** Returns a future that completes when the channel may touch the region. */
    public CompletableFuture<@Nullable Void> ready() {
        DriverEvent driverEvent = conversion.ready();
        if (driverEvent == null) {
            checkOpen();
            return CompletableFuture.completedFuture(null);
        }
        return DeviceEvent.completionOf(this, driverEvent, stream.context(), () -> {});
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
            if (keeper instanceof DeviceBuffer buffer) {
                buffer.noteWork(stream.driverStream(), Access.WRITE);
            }
            release();
        }
    }

    /** Ends the transfer, once the channel has finished with the region. It does not wait. */
    @Override
    public void close() {
        markClosed();
        handleEntry.end();
    }

    @Override
    void dispose() {
        try {
            conversion.close();
            keeper.release();
        } finally {
            stream.exit();
        }
    }

    @Override
    public String toString() {
        return "transfer of " + bytes + " bytes on " + stream.device();
    }
}
