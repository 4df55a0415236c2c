package io.accelport.runtime;

import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.Share;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.DriverStream.Checkout;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Device memory, from {@link DeviceStream#allocate} or {@link DeviceStream#borrow}. It must be closed: the garbage
 * collector never frees it. It may be closed while work that uses it is still queued, on any stream.
 *
 * <p>Its first use on a stream other than the one that it came from waits for the work queued on that one. Beyond this,
 * uses on different streams are ordered only by {@link DeviceStream#waitFor}.
 */
public final class DeviceBuffer extends Handle implements DeviceSlice, AutoCloseable {
    private static final Checkout[] NO_USERS = {};

    private final DeviceStream origin;
    private final long address;
    private final long size;

    /** Null for borrowed memory, and for an empty buffer. */
    private final @Nullable Block block;

    private final long ticket;
    private final @Nullable MemoryOwner borrowed;

    /** The last use of each other driver stream; null at first, which saves a volatile write for each allocation. */
    private volatile Checkout @Nullable [] otherUsers;

    private DeviceBuffer(
            DeviceStream origin, long address, long size, @Nullable Block block, @Nullable MemoryOwner borrowed) {
        this.origin = origin;
        this.address = address;
        this.size = size;
        this.block = block;
        this.ticket = block == null ? 0 : block.ticket();
        this.borrowed = borrowed;
    }

    static DeviceBuffer allocate(DeviceStream stream, long bytes) {
        Bounds.checkSize(bytes);
        DeviceContext context = stream.context();
        context.driver().checkUsable();
        if (bytes == 0) {
            return new DeviceBuffer(stream, 0, 0, null, null);
        }
        Block block = context.allocator().allocate(stream.driverStream().cache(), bytes);
        context.noteAllocation(block.address());
        context.backendResources().gate().confirmNewHandle();
        return new DeviceBuffer(stream, block.address(), bytes, block, null);
    }

    /** Wraps a range that the runtime itself lends. */
    static DeviceBuffer lent(DeviceStream stream, long address, long bytes, MemoryOwner memoryOwner) {
        return new DeviceBuffer(stream, address, bytes, null, memoryOwner);
    }

    /** Wraps a block that the allocator has just handed out by other means. */
    static DeviceBuffer adopt(DeviceStream stream, Block block, long bytes) {
        stream.context().noteAllocation(block.address());
        return new DeviceBuffer(stream, block.address(), bytes, block, null);
    }

    static DeviceBuffer borrow(DeviceStream stream, long address, long bytes, Runnable release) {
        Bounds.checkSize(bytes);
        if (bytes > 0 && (address == 0 || Long.compareUnsigned(address + bytes, address) < 0)) {
            throw new BadArgumentException(
                    "There are no " + bytes + " bytes to borrow at address 0x" + Long.toHexString(address) + ".");
        }
        return new DeviceBuffer(
                stream,
                address,
                bytes,
                null,
                new BorrowedResource(stream.context(), "borrowed buffer", bytes, release));
    }

    @Override
    public DeviceBuffer buffer() {
        return this;
    }

    @Override
    public long offset() {
        return 0;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public Device device() {
        return origin.device();
    }

    @Override
    public long address() {
        checkOpen();
        context().driver().checkUsable();
        checkCurrent();
        return address;
    }

    /** Tells whether the memory belongs to someone else, as with {@link DeviceStream#borrow}. */
    public boolean isBorrowed() {
        return borrowed != null;
    }

    /**
     * Keeps the memory for native code that may outlive this handle: a {@link #close} gives it back only once the
     * registration has been closed too. Until then the buffer counts as open for a drain. Revoking its backend, resetting
     * its pool and closing Accelport still take the memory away.
     */
    public Registration retain() {
        acquire();
        AtomicBoolean retained = new AtomicBoolean(true);
        return () -> {
            if (retained.getAndSet(false)) {
                release();
            }
        };
    }

    /** Tells whether {@link #close} has been called. */
    public boolean isClosed() {
        return wasClosed();
    }

    /** Gives the memory back without waiting. It is reused, or an owner is told, only after the work that uses it. */
    @Override
    public void close() {
        markClosed();
    }

    DeviceContext context() {
        return origin.context();
    }

    /** Returns the address without any check. */
    long rawAddress() {
        return address;
    }

    /** Keeps the block from being reused until the driver stream has passed its close. The caller has acquired the buffer. */
    void recordUse(DriverStream driverStream) {
        if (block != null) {
            context().allocator().recordStream(block, ticket, driverStream.cache());
        }
    }

    /** Returns the driver stream that it came from, which may have retired. */
    DriverStream home() {
        return origin.driverStream();
    }

    /** Readies the buffer for work on a driver stream, and returns its address. The caller must {@link #release} it afterwards. */
    long acquireFor(DriverStream driverStream) {
        acquire();
        try {
            if (driverStream != origin.driverStream() && !hasUsed(driverStream)) {
                firstUse(driverStream);
            }
            checkCurrent();
            return address;
        } catch (Throwable e) {
            release();
            throw e;
        }
    }

    /** Holds its block for other processes. */
    Share share() {
        checkOpen();
        context().ipc().checkSupported();
        checkCurrent();
        if (block == null) {
            throw new UnsupportedFeatureException(
                    "The " + this + " cannot be shared: it has no memory from the allocator.");
        }
        return context().allocator().share(block, ticket, context().ipc());
    }

    /** Tells whether the allocator has taken its block back. */
    boolean isStale() {
        return block != null && block.ticket() != ticket;
    }

    void checkCurrent() {
        if (isStale()) {
            context().driver().checkUsable();
            throw new BadArgumentException("The " + this + " is stale: its pool was reset to a checkpoint.");
        }
    }

    private boolean hasUsed(DriverStream driverStream) {
        Checkout user = driverStream.checkout();
        for (Checkout earlier : otherUsers()) {
            if (earlier == user) {
                return true;
            }
        }
        return false;
    }

    private Checkout[] otherUsers() {
        Checkout[] users = otherUsers;
        return users == null ? NO_USERS : users;
    }

    private void firstUse(DriverStream driverStream) {
        if (driverStream.context() != context()) {
            throw foreignTo(driverStream);
        }
        checkCurrent();
        if (size > 0) {
            // The block may be a recycled one that earlier work on its own driver stream still reads.
            driverStream.waitFor(home());
        }
        recordUse(driverStream);
        // Only now may others skip the wait. Two threads that get here at once both waited, which is harmless.
        synchronized (origin) {
            Checkout[] before = otherUsers();
            int place = 0;
            while (place < before.length && before[place].driverStream() != driverStream) {
                place++;
            }
            Checkout[] after = Arrays.copyOf(before, Math.max(before.length, place + 1));
            after[place] = driverStream.checkout();
            otherUsers = after;
        }
    }

    private BadArgumentException foreignTo(DriverStream driverStream) {
        context().backendResources().gate().checkAlive();
        driverStream.context().backendResources().gate().checkAlive();
        String why;
        if (driverStream.context().backendResources().services()
                != context().backendResources().services()) {
            why = "another Accelport instance";
        } else if (driverStream
                .context()
                .driver()
                .id()
                .equals(context().driver().id())) {
            why = "another backend, since one was replaced. Copy it to a buffer of the stream's backend first";
        } else {
            why = "another device. Copy it to a buffer on the stream's device first";
        }
        return new BadArgumentException(
                "The " + this + " cannot be used on " + driverStream + ": it belongs to " + why + ".");
    }

    @Override
    void dispose() {
        if (block != null) {
            DeviceContext context = context();
            if (block.ticket() == ticket) {
                context.noteFree(address);
            }
            try {
                context.allocator().free(block, ticket);
            } catch (DeviceLostException | BackendGoneException alreadyReported) {
                // The memory goes back when the backend closes.
            } finally {
                context.backendResources().afterFree();
            }
        } else if (borrowed != null) {
            List<DriverStream> driverStreams = new ArrayList<>();
            for (Checkout user : otherUsers()) {
                driverStreams.add(user.driverStream());
            }
            driverStreams.add(home());
            borrowed.endAfter(driverStreams);
        }
    }

    @Override
    public String toString() {
        return (borrowed != null ? "borrowed buffer of " : "buffer of ") + size + " bytes on " + origin.device();
    }
}
