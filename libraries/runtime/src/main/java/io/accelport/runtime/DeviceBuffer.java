package io.accelport.runtime;

import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.Share;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.DriverStream.Checkout;
import io.accelport.runtime.internal.driver.LaunchSeat;
import io.accelport.runtime.internal.driver.StreamProgress;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Device memory, from {@link DeviceStream#allocate} or {@link DeviceStream#borrow}. It must be closed: the garbage
 * collector never frees it. It may be closed while work that uses it is still queued, on any stream.
 *
 * <p>Its first use on a stream other than the one that it came from comes after the work that this one has queued on it.
 * If that work is known to have finished, the use costs no wait. Beyond this, uses on different streams are ordered only
 * by {@link DeviceStream#waitFor}.
 */
public final class DeviceBuffer extends Handle implements DeviceSlice, AutoCloseable {
    private static final AtomicIntegerFieldUpdater<DeviceBuffer> LAST_USE =
            AtomicIntegerFieldUpdater.newUpdater(DeviceBuffer.class, "lastUse");
    private static final AtomicIntegerFieldUpdater<DeviceBuffer> LAST_WRITE =
            AtomicIntegerFieldUpdater.newUpdater(DeviceBuffer.class, "lastWrite");
    private static final AtomicReferenceFieldUpdater<DeviceBuffer, BufferUsers> USERS =
            AtomicReferenceFieldUpdater.newUpdater(DeviceBuffer.class, BufferUsers.class, "users");

    private final DeviceStream origin;
    private final long address;
    private final long size;

    /** Null for borrowed memory, and for an empty buffer. */
    private final @Nullable Block block;

    private final long ticket;
    private final @Nullable MemoryOwner borrowed;

    /** The {@linkplain StreamProgress#stamp stamps} of its own stream's latest work on it, and latest write to it. */
    private volatile int lastUse;

    private volatile int lastWrite;

    /** Null while only its own stream has used it. */
    private volatile @Nullable BufferUsers users;

    private DeviceBuffer(
            DeviceStream origin, long address, long size, @Nullable Block block, @Nullable MemoryOwner borrowed) {
        this(origin, address, size, block, block == null ? 0 : block.ticket(), borrowed);
    }

    private DeviceBuffer(
            DeviceStream origin,
            long address,
            long size,
            @Nullable Block block,
            long ticket,
            @Nullable MemoryOwner borrowed) {
        this.origin = origin;
        this.address = address;
        this.size = size;
        this.block = block;
        this.ticket = ticket;
        this.borrowed = borrowed;
        // The memory may be recycled, and still in use by earlier work on its stream.
        int stamp = origin.driverStream().progress().stamp();
        LAST_USE.lazySet(this, stamp);
        LAST_WRITE.lazySet(this, stamp);
    }

    static DeviceBuffer allocate(DeviceStream stream, long bytes) {
        return stream.tracer().isOn()
                ? stream.tracer()
                        .get(Activity.ALLOCATE, "", bytes, stream.device().id(), () -> take(stream, bytes))
                : take(stream, bytes);
    }

    static Optional<DeviceBuffer> tryAllocate(DeviceStream stream, long bytes) {
        return stream.tracer().isOn()
                ? stream.tracer()
                        .get(
                                Activity.ALLOCATE,
                                "if there is room",
                                bytes,
                                stream.device().id(),
                                () -> tryTake(stream, bytes))
                : tryTake(stream, bytes);
    }

    private static DeviceBuffer take(DeviceStream stream, long bytes) {
        Bounds.checkSize(bytes);
        DeviceContext context = stream.context();
        context.driver().checkUsable();
        if (bytes == 0) {
            return new DeviceBuffer(stream, 0, 0, null, null);
        }
        return of(stream, context.allocator().allocate(stream.driverStream().cache(), bytes), bytes);
    }

    private static Optional<DeviceBuffer> tryTake(DeviceStream stream, long bytes) {
        if (bytes <= 0) {
            return Optional.of(take(stream, bytes));
        }
        DeviceContext context = stream.context();
        context.driver().checkUsable();
        return Optional.ofNullable(
                        context.allocator().tryAllocate(stream.driverStream().cache(), bytes))
                .map(block -> of(stream, block, bytes));
    }

    private static DeviceBuffer of(DeviceStream stream, Block block, long bytes) {
        DeviceContext context = stream.context();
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
        DeviceBuffer buffer = new DeviceBuffer(stream, block.address(), bytes, block, null);
        // The stream may be standing in for one that has been destroyed.
        buffer.recordUse(stream.driverStream());
        return buffer;
    }

    /** Makes another handle for its block. */
    DeviceBuffer handleFor(DeviceStream stream) {
        if (borrowed != null) {
            throw new BadArgumentException("The " + this + " cannot be adopted: its memory belongs to someone else.");
        }
        Access.WRITE.acquire(this, stream.driverStream());
        try {
            USERS.compareAndSet(this, null, new BufferUsers(null, Access.READ));
            DeviceBuffer twin = new DeviceBuffer(stream, address, size, block, ticket, null);
            twin.users = Objects.requireNonNull(users).forAnotherHandle();
            return twin;
        } finally {
            Access.WRITE.release(this, stream.driverStream());
        }
    }

    static DeviceBuffer borrow(DeviceStream stream, long address, long bytes, Runnable release) {
        Bounds.checkSize(bytes);
        if (bytes > 0 && (address == 0 || Long.compareUnsigned(address + bytes, address) < 0)) {
            throw new BadArgumentException(
                    "There are no " + bytes + " bytes to borrow at address 0x" + Long.toHexString(address) + ".");
        }
        DeviceBuffer buffer = new DeviceBuffer(
                stream,
                address,
                bytes,
                null,
                new BorrowedResource(stream.context(), "borrowed buffer", bytes, release));
        buffer.expose();
        return buffer;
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
        expose();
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

    /** Returns the stream that it came from, which may have been closed. */
    DeviceStream origin() {
        return origin;
    }

    /** Notes that native code may queue work on it. */
    void expose() {
        if (users == null) {
            USERS.compareAndSet(this, null, new BufferUsers(null, Access.READ));
        }
        BufferUsers known = Objects.requireNonNull(users);
        if (!known.exposed) {
            known.exposed = true;
        }
    }

    /** Readies the buffer for work on a stream, and returns its address. Callers go through {@link Access}. */
    long acquireFor(DriverStream driverStream, Access access) {
        acquire();
        try {
            readyFor(driverStream, access);
            return address;
        } catch (Throwable e) {
            release();
            throw e;
        }
    }

    /** As {@link #acquireFor}, for a launch whose seat {@linkplain #isHeldBy holds} it. */
    long readyHeld(DriverStream driverStream, Access access) {
        checkOpen();
        readyFor(driverStream, access);
        return address;
    }

    /** Readies the buffer for work that native code is about to queue. No memory is touched, so it is not held. */
    void declareUse(DriverStream driverStream) {
        checkOpen();
        try {
            readyFor(driverStream, Access.WRITE);
            if (driverStream.checkout() == origin.checkout()) {
                // The work comes after this call, so no stamp covers it.
                expose();
            }
        } finally {
            // A close that came meanwhile may have missed this use.
            checkOpen();
        }
    }

    /** Orders a stream after the work that its access depends on. The caller has acquired the buffer. */
    void readyFor(DriverStream driverStream, Access access) {
        Checkout user = driverStream.checkout();
        if (user != origin.checkout()) {
            BufferUsers known = users;
            if (known == null || !known.includes(user, access)) {
                firstUse(user, access);
            }
        }
        checkCurrent();
        noteWork(driverStream, access);
    }

    /** Throws unless the buffer is open, current, and of the stream's device and backend. */
    void checkUsableOn(DriverStream driverStream) {
        checkOpen();
        if (driverStream.context() != context()) {
            throw foreignTo(driverStream);
        }
        checkCurrent();
    }

    boolean isInPrivatePool() {
        return block != null && block.isInPrivatePool();
    }

    /** Stamps work on a stream. Only a stamp that is made after the work was queued is sure to cover it. */
    void noteWork(DriverStream driverStream, Access access) {
        if (driverStream.checkout() != origin.checkout()) {
            driverStream.progress().usedOthersBuffer();
            return;
        }
        restamp(LAST_USE, driverStream.progress());
        if (access == Access.WRITE) {
            restamp(LAST_WRITE, driverStream.progress());
        }
    }

    /** The field is read before the epoch, so that a slow thread cannot put an older stamp over a newer one. */
    private void restamp(AtomicIntegerFieldUpdater<DeviceBuffer> field, StreamProgress progress) {
        int seen;
        int stamp;
        do {
            seen = field.get(this);
            stamp = progress.stamp();
        } while (seen != stamp && !field.compareAndSet(this, seen, stamp));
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

    private void firstUse(Checkout user, Access access) {
        DriverStream driverStream = user.driverStream();
        if (driverStream.context() != context()) {
            throw foreignTo(driverStream);
        }
        checkCurrent();
        if (size > 0) {
            driverStream.waitFor(origin.driverStream(), epochBefore(access));
        }
        // Only now may others skip the wait. Two threads that get here at once both waited, which is harmless.
        addUser(user, access);
    }

    /** Notes a stream that has been ordered after the work which its access depends on. */
    void addUser(Checkout user, Access access) {
        recordUse(user.driverStream());
        if (users != null || !USERS.compareAndSet(this, null, new BufferUsers(user, access))) {
            Objects.requireNonNull(users).add(user, access);
        }
    }

    /** Returns the streams that a read must wait for: its own, and on request all others with unfinished work on it. */
    List<DriverStream> streamsAtWork(boolean ofAllUsers) {
        List<DriverStream> busy = new ArrayList<>();
        if (!origin.driverStream().progress().hasFinished(epochBefore(Access.READ))) {
            busy.add(origin.driverStream());
        }
        BufferUsers known = users;
        if (ofAllUsers && known != null) {
            known.driverStreams().stream()
                    .filter(user ->
                            user.checkout().isExposed() || user.progress().isUsingOthersBuffers())
                    .forEach(busy::add);
        }
        return busy;
    }

    /** Returns the last epoch of its own stream with work that another stream's access must come after. */
    private long epochBefore(Access access) {
        StreamProgress home = origin.driverStream().progress();
        long epoch = home.epochOf(access == Access.WRITE ? lastUse : lastWrite);
        Checkout owner = origin.checkout();
        if (owner.isOver()) {
            return epoch;
        }
        BufferUsers known = users;
        // A captured graph uses the addresses of a private pool whenever it is launched.
        boolean exposed = (known != null && known.exposed) || isInPrivatePool();
        if (exposed && owner.isExposed()) {
            return home.now();
        }
        // Its own stream may have waited for a third stream's work on it.
        long lastWait = home.lastWait();
        boolean relayed = known != null && !home.hasFinished(lastWait) && known.mayConflictWith(access);
        return relayed ? Math.max(epoch, lastWait) : epoch;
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

    /** Tells whether a launch in a seat holds it without counting. */
    boolean isHeldBy(@Nullable LaunchSeat seat) {
        return seat != null && seat == origin.launchSeat();
    }

    @Override
    boolean deferToLaunch() {
        LaunchSeat seat = origin.launchSeat();
        return seat != null && seat.isTaken() && seat.defer(this, this::end);
    }

    @Override
    void dispose() {
        if (origin.tracer().isOn() && block != null) {
            origin.tracer().run(Activity.FREE, "", size, device().id(), this::giveBack);
        } else {
            giveBack();
        }
    }

    private void giveBack() {
        BufferUsers known = users;
        if (block != null && (known == null || known.wasLastHandle())) {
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
            List<DriverStream> driverStreams = new ArrayList<>(known == null ? List.of() : known.driverStreams());
            if (!origin.checkout().isOver()) {
                driverStreams.add(origin.driverStream());
            }
            borrowed.endAfter(driverStreams);
        }
    }

    @Override
    public String toString() {
        return (borrowed != null ? "borrowed buffer of " : "buffer of ") + size + " bytes on " + origin.device();
    }
}
