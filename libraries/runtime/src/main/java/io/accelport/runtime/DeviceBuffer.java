package io.accelport.runtime;

import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.Share;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.Lane;
import io.accelport.runtime.internal.driver.Lane.Tenure;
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
    private static final Tenure[] NO_USERS = {};

    private final DeviceStream origin;
    private final long address;
    private final long size;

    /** Null for borrowed memory, and for an empty buffer. */
    private final @Nullable Block block;

    private final long ticket;
    private final @Nullable Lender loan;

    /** The last use of each other lane; null at first, which saves a volatile write for each allocation. */
    private volatile Tenure @Nullable [] otherUsers;

    private DeviceBuffer(DeviceStream origin, long address, long size, @Nullable Block block, @Nullable Lender loan) {
        this.origin = origin;
        this.address = address;
        this.size = size;
        this.block = block;
        this.ticket = block == null ? 0 : block.ticket();
        this.loan = loan;
    }

    static DeviceBuffer allocate(DeviceStream stream, long bytes) {
        Bounds.checkSize(bytes);
        DeviceContext context = stream.context();
        context.driver().checkUsable();
        if (bytes == 0) {
            return new DeviceBuffer(stream, 0, 0, null, null);
        }
        Block block = context.allocator().allocate(stream.lane().cache(), bytes);
        context.noteAllocation(block.address());
        context.tenant().lineage().confirmNewHandle();
        return new DeviceBuffer(stream, block.address(), bytes, block, null);
    }

    /** Wraps a range that the runtime itself lends. */
    static DeviceBuffer lent(DeviceStream stream, long address, long bytes, Lender lender) {
        return new DeviceBuffer(stream, address, bytes, null, lender);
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
                stream, address, bytes, null, new Loan(stream.context(), "borrowed buffer", bytes, release));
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
        return loan != null;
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

    /** Gives the memory back without waiting. It is reused, or a lender is told, only after the work that uses it. */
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

    /** Keeps the block from being reused until the lane has passed its close. The caller has acquired the buffer. */
    void recordUse(Lane lane) {
        if (block != null) {
            context().allocator().recordStream(block, ticket, lane.cache());
        }
    }

    /** Returns the lane that it came from, which may have retired. */
    Lane home() {
        return origin.lane();
    }

    /** Readies the buffer for work on a lane, and returns its address. The caller must {@link #release} it afterwards. */
    long acquireFor(Lane lane) {
        acquire();
        try {
            if (lane != origin.lane() && !hasUsed(lane)) {
                firstUse(lane);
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

    private boolean hasUsed(Lane lane) {
        Tenure user = lane.tenure();
        for (Tenure earlier : otherUsers()) {
            if (earlier == user) {
                return true;
            }
        }
        return false;
    }

    private Tenure[] otherUsers() {
        Tenure[] users = otherUsers;
        return users == null ? NO_USERS : users;
    }

    private void firstUse(Lane lane) {
        if (lane.context() != context()) {
            throw foreignTo(lane);
        }
        checkCurrent();
        if (size > 0) {
            // The block may be a recycled one that earlier work on its own lane still reads.
            lane.waitFor(home());
        }
        recordUse(lane);
        // Only now may others skip the wait. Two threads that get here at once both waited, which is harmless.
        synchronized (origin) {
            Tenure[] before = otherUsers();
            int place = 0;
            while (place < before.length && before[place].lane() != lane) {
                place++;
            }
            Tenure[] after = Arrays.copyOf(before, Math.max(before.length, place + 1));
            after[place] = lane.tenure();
            otherUsers = after;
        }
    }

    private BadArgumentException foreignTo(Lane lane) {
        context().tenant().lineage().checkAlive();
        lane.context().tenant().lineage().checkAlive();
        String why;
        if (lane.context().tenant().services() != context().tenant().services()) {
            why = "another Accelport instance";
        } else if (lane.context().driver().id().equals(context().driver().id())) {
            why = "another backend, since one was replaced. Copy it to a buffer of the stream's backend first";
        } else {
            why = "another device. Copy it to a buffer on the stream's device first";
        }
        return new BadArgumentException("The " + this + " cannot be used on " + lane + ": it belongs to " + why + ".");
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
                context.tenant().afterFree();
            }
        } else if (loan != null) {
            List<Lane> lanes = new ArrayList<>();
            for (Tenure user : otherUsers()) {
                lanes.add(user.lane());
            }
            lanes.add(home());
            loan.endAfter(lanes);
        }
    }

    @Override
    public String toString() {
        return (loan != null ? "borrowed buffer of " : "buffer of ") + size + " bytes on " + origin.device();
    }
}
