package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.CommunicatorHandle;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.PeerTransfer;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's communicator in a vendor's library. It survives a handover, holds up a drain, and is aborted when its
 * backend closes. Applications use the transport module's {@code Communicator}, which is built on this.
 *
 * <p>A library may wait for the other ranks before it queues anything. So its calls run on a thread of this group, while
 * the caller waits, and an {@link #abort} ends that wait whatever the library does.
 */
public final class CollectiveGroup implements AutoCloseable {
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long SHORTEST_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(10);
    private static final long LONGEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long IDLE_SECONDS = 2;
    private static final int STREAMS_REMEMBERED = 16;

    private final DeviceContext context;
    private final int ordinal;
    private final int worldSize;
    private final int rank;
    private final Runnable whileWaiting;
    private final CommunicatorHandle handle;
    private final AtomicBoolean closing = new AtomicBoolean();

    private volatile boolean aborted;

    /** Its queue holds one task for each caller that waits. */
    private final ThreadPoolExecutor worker = new ThreadPoolExecutor(
            0,
            1,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> CoreThreads.create("accelport-collectives", task));

    /** Only the worker uses it. */
    private final Map<DriverStream, DriverEvent> lastWork = new HashMap<>();

    /** One call of the library, which must not keep its arguments. */
    @FunctionalInterface
    public interface Operation {
        /** Queues the work, with the device bound. It must stay within the ranges that the addresses start. */
        void queue(Collectives library, int device, long stream, long communicator, long source, long target);
    }

    /**
     * One send or receive of an {@link #exchange}. Immutable.
     *
     * @since 0.2
     */
    public static final class Part {
        private final Access access;
        private final DeviceSlice range;
        private final ElementType type;
        private final int peer;

        private Part(Access access, DeviceSlice range, ElementType type, int peer) {
            if (range.size() == 0 || range.size() % type.bytes() != 0) {
                throw new BadArgumentException("The " + range + " does not hold one or more whole " + type + ".");
            }
            this.access = access;
            this.range = range;
            this.type = type;
            this.peer = peer;
        }

        /** Describes a send of a range's elements. */
        public static Part send(DeviceSlice source, ElementType type, int peer) {
            return new Part(Access.READ, source, type, peer);
        }

        /** Describes a receive that fills a range. */
        public static Part receive(DeviceSlice target, ElementType type, int peer) {
            return new Part(Access.WRITE, target, type, peer);
        }

        private PeerTransfer at(long address) {
            long count = range.size() / type.bytes();
            return access == Access.READ
                    ? PeerTransfer.send(address, count, type, peer)
                    : PeerTransfer.receive(address, count, type, peer);
        }
    }

    private CollectiveGroup(DeviceContext context, int worldSize, int rank, Runnable whileWaiting) {
        this.context = context;
        ordinal = context.driver().ordinal();
        this.worldSize = worldSize;
        this.rank = rank;
        this.whileWaiting = whileWaiting;
        handle = new CommunicatorHandle(context);
    }

    /**
     * Joins a communicator, which may block until every rank has.
     *
     * @param groupId from rank 0's {@link Collectives#newGroupId}
     */
    public static CollectiveGroup join(Device device, byte[] groupId, int worldSize, int rank) {
        return join(device, groupId, worldSize, rank, () -> {});
    }

    /**
     * Joins a communicator whose waits can be left.
     *
     * @param whileWaiting runs every 10 ms on a thread that waits in this method, or later in an operation or in {@link
     *     #close}. If it throws, as at a deadline, the group is aborted and the waiting method throws the same.
     * @since 0.2
     */
    public static CollectiveGroup join(Device device, byte[] groupId, int worldSize, int rank, Runnable whileWaiting) {
        if (rank < 0 || rank >= worldSize) {
            throw new BadArgumentException("There is no rank " + rank + " among " + worldSize + ".");
        }
        byte[] id = groupId.clone();
        CollectiveGroup group = new CollectiveGroup(device.context(), worldSize, rank, whileWaiting);
        try {
            group.onWorker(() -> {
                group.handle.beginJoin(id, worldSize, rank);
                group.awaitReady();
            });
            return group;
        } catch (RuntimeException e) {
            group.abort();
            throw e;
        }
    }

    /** Queues an operation on a stream, and tracks its two ranges, which may be the same, as a copy would. */
    public void queue(DeviceStream stream, DeviceSlice source, DeviceSlice target, Operation operation) {
        DriverStream on = stream.driverStream();
        // An operation may work in place on its source.
        onStream(
                stream,
                () -> Access.WRITE.use(
                        source,
                        on,
                        from -> Access.WRITE.use(
                                target,
                                on,
                                to -> queue(
                                        on,
                                        (library, communicator) -> operation.queue(
                                                library, ordinal, on.handle(), communicator, from, to)))));
    }

    /**
     * Queues sends and receives that do not wait for each other, as {@link Collectives#exchange} describes, and tracks
     * their ranges.
     *
     * @since 0.2
     */
    public void exchange(DeviceStream stream, List<Part> parts) {
        List<Part> all = List.copyOf(parts);
        for (Part part : all) {
            if (part.peer < 0 || part.peer >= worldSize || part.peer == rank) {
                throw new BadArgumentException("Rank " + rank + " of " + worldSize + " has no peer " + part.peer + ".");
            }
        }
        onStream(stream, () -> exchange(stream.driverStream(), all));
    }

    private void exchange(DriverStream on, List<Part> parts) {
        List<PeerTransfer> transfers = new ArrayList<>();
        Deque<Part> held = new ArrayDeque<>();
        try {
            for (Part part : parts) {
                transfers.add(part.at(part.access.acquire(part.range, on)));
                held.push(part);
            }
            if (!transfers.isEmpty()) {
                queue(
                        on,
                        (library, communicator) ->
                                library.exchange(ordinal, on.handle(), communicator, rank, transfers));
            }
        } finally {
            held.forEach(part -> part.access.release(part.range, on));
        }
    }

    /** The worker holds the stream and the ranges, so they stay valid for a call that its caller has left. */
    private void onStream(DeviceStream stream, Runnable task) {
        if (stream.context() != context) {
            throw new BadArgumentException("The " + this + " cannot use " + stream + ", of another device or backend.");
        }
        stream.refuseInCapture("a collective operation");
        onWorker(() -> {
            if (closing.get()) {
                throw handle.closed();
            }
            stream.enter();
            try {
                task.run();
            } finally {
                stream.exit();
            }
        });
    }

    private void queue(DriverStream stream, CommunicatorHandle.Call operation) {
        handle.call(operation);
        try {
            awaitReady();
        } catch (RuntimeException e) {
            // Until its abort is over, the library may still put the work on the stream.
            if (handle.isEnding()) {
                handle.awaitEnd();
            }
            throw e;
        }
        if (lastWork.size() >= STREAMS_REMEMBERED) {
            forgetFinishedWork();
        }
        DriverEvent earlier = lastWork.put(stream, stream.mark(false));
        if (earlier != null) {
            earlier.recycle();
        }
    }

    /** Tells whether all of it has finished. */
    private boolean forgetFinishedWork() {
        lastWork.values().removeIf(event -> {
            boolean finished = event.isFinished();
            if (finished) {
                event.recycle();
            }
            return finished;
        });
        return lastWork.isEmpty();
    }

    private void awaitReady() {
        AtomicBoolean ready = new AtomicBoolean();
        poll(() -> {
            handle.call((library, communicator) -> ready.set(library.isReady(ordinal, communicator)));
            return ready.get();
        });
    }

    private void poll(BooleanSupplier done) {
        for (long pause = SHORTEST_POLL_NANOS; !done.getAsBoolean(); pause = Math.min(2 * pause, LONGEST_POLL_NANOS)) {
            if (handle.isEnding()) {
                throw handle.closed();
            }
            LockSupport.parkNanos(pause);
        }
    }

    private void onWorker(Runnable task) {
        if (!ranOnWorker(task)) {
            throw handle.closed();
        }
    }

    /** Returns false if the group was aborted first, and otherwise throws what the task does. */
    private boolean ranOnWorker(Runnable task) {
        CountDownLatch done = new CountDownLatch(1);
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        try {
            worker.execute(() -> {
                try {
                    task.run();
                } catch (Throwable e) {
                    failure.set(e);
                } finally {
                    done.countDown();
                }
            });
        } catch (RejectedExecutionException ended) {
            return false;
        }
        while (!Uninterruptibly.await(done, CHECK_NANOS)) {
            if (handle.isEnding()) {
                return false;
            }
            checkWhileWaiting();
        }
        if (failure.get() instanceof Error e) {
            throw e;
        }
        if (failure.get() instanceof RuntimeException e && !handle.isEnding()) {
            throw e;
        }
        return !handle.isEnding();
    }

    private void checkWhileWaiting() {
        try {
            whileWaiting.run();
        } catch (RuntimeException e) {
            abort();
            throw e;
        }
    }

    /** Throws if the library has seen a failure in the background, such as a dead rank. It never blocks. */
    public void checkHealth() {
        handle.checkBackend();
        handle.callUnlessEnding((library, communicator) -> library.checkHealth(ordinal, communicator));
    }

    /**
     * Gives up the unfinished work, as far as the library can, and leaves. It also ends an operation or a {@link #close}
     * that waits. It returns within five seconds; a library that is still blocked then is aborted when it returns.
     */
    public void abort() {
        aborted = true;
        handle.abort();
        stopWorker();
    }

    /** Waits for the work that was queued, and leaves. A library may wait here until the other ranks leave too. */
    @Override
    public void close() {
        if (handle.isEnding() || closing.getAndSet(true)) {
            return;
        }
        try {
            Cleanup.unlessGone(this::leave);
        } finally {
            abort();
        }
    }

    private void leave() {
        boolean finished = ranOnWorker(() -> {
            poll(this::forgetFinishedWork);
            handle.call((library, communicator) -> library.beginLeave(ordinal, communicator));
            awaitReady();
        });
        if (finished) {
            handle.beginRelease();
            while (!handle.awaitLeft(CHECK_NANOS) && !aborted) {
                checkWhileWaiting();
            }
        }
    }

    private void stopWorker() {
        try {
            worker.execute(() -> {
                lastWork.values().forEach(DriverEvent::recycle);
                lastWork.clear();
            });
        } catch (RejectedExecutionException stoppedAlready) {
            return;
        }
        worker.shutdown();
    }

    @Override
    public String toString() {
        return handle.toString();
    }
}
