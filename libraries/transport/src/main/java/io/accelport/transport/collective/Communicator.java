package io.accelport.transport.collective;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One rank of a group of processes, each with a device. All ranks make the same calls in the same order, and each call is
 * ordered on its stream. If all have one type of device whose backend has a collective library, calls are only queued,
 * once the library has connected the ranks that they concern; otherwise they run over pipes, and block.
 *
 * <p>A call with a bad argument changes nothing. Any other failure, or the death of a rank, ends the communicator on every
 * rank. Work that a library had queued then leaves its target undefined, and the stream does not know: wait with {@link
 * #await}, not with the stream's own methods.
 */
public final class Communicator implements AutoCloseable {
    private static final int MOST_RANKS = 1024;

    private final Device device;
    private final Mesh mesh;
    private final Route route;
    private final ReentrantLock oneCallAtATime = new ReentrantLock();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    private Communicator(Device device, Mesh mesh, Route route) {
        this.device = device;
        this.mesh = mesh;
        this.route = route;
    }

    /** Joins with the default options, among processes of one machine. */
    public static Communicator join(
            Accelport port, Device device, String name, int worldSize, int rank, Rendezvous rendezvous) {
        return join(port, device, name, worldSize, rank, rendezvous, options -> {});
    }

    /**
     * Blocks until all ranks, of which there may be up to 1024, have joined the communicator of that name.
     *
     * @throws TransportException if they have not within the timeout, or disagree about their number
     * @throws io.accelport.spi.BackendUnavailableException if the vendor's library is not installed; see {@link
     *     CommunicatorOptions#withoutVendorLibrary}
     */
    public static Communicator join(
            Accelport port,
            Device device,
            String name,
            int worldSize,
            int rank,
            Rendezvous rendezvous,
            Consumer<? super CommunicatorOptions> configure) {
        if (worldSize < 1 || worldSize > MOST_RANKS) {
            throw new BadArgumentException(
                    "A communicator has from 1 to " + MOST_RANKS + " ranks, but was given " + worldSize + ".");
        }
        checkRank(rank, worldSize);
        CommunicatorOptions options = new CommunicatorOptions();
        configure.accept(options);
        String library = options.usesVendorLibrary && device.supports(Collectives.class)
                ? device.id().type().name()
                : Card.NO_LIBRARY;
        Deadline deadline = new Deadline(options.joinTimeout);
        Mesh mesh = new Mesh(port, Objects.requireNonNull(name, "name"), worldSize, rank, options);
        try {
            List<Card> cards = mesh.connect(rendezvous, options, library, deadline);
            if (!canUseLibrary(device, library, cards)) {
                return new Communicator(device, mesh, new PipeRoute(mesh, options.keepsRankOrder));
            }
            VendorRoute route = new VendorRoute(device, mesh, deadline);
            Communicator communicator = new Communicator(device, mesh, route);
            route.watch(communicator::fail);
            return communicator;
        } catch (Throwable e) {
            mesh.close();
            throw e;
        }
    }

    private static boolean canUseLibrary(Device device, String library, List<Card> cards) {
        if (library.equals(Card.NO_LIBRARY)
                || !cards.stream().allMatch(it -> it.library().equals(library))) {
            return false;
        }
        if (Card.shareAProcess(cards)
                && !device.withCapability(Collectives.class, Collectives::allowsRanksInOneProcess)) {
            LoggerFactory.getLogger(Communicator.class)
                    .warn(
                            "The collective library of {} takes one rank in each process, so these ranks use pipes",
                            device);
            return false;
        }
        return true;
    }

    /** Returns the number of ranks. */
    public int worldSize() {
        return mesh.size;
    }

    /** Returns this rank, counted from 0. */
    public int rank() {
        return mesh.rank;
    }

    /** Tells whether operations run in the vendor's library, and not over pipes. */
    public boolean usesVendorLibrary() {
        return route instanceof VendorRoute;
    }

    /** Tells whether operations take this type. Over pipes they take all. */
    public boolean supports(ElementType type) {
        return route.supports(type);
    }

    /** Tells whether operations take this reduction. Over pipes they take all. */
    public boolean supports(Reduction reduction) {
        return route.supports(reduction);
    }

    /**
     * Tells whether operations reduce this type in this way. A library may have both, and not the two together.
     *
     * @since 0.2
     */
    public boolean supports(ElementType type, Reduction reduction) {
        return route.supports(type, reduction);
    }

    /** Gives every rank the reduction of all sources. The target may be the source. */
    public void allReduce(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        checkPair("allReduce", stream, source, target, 1);
        checkReduction("allReduce", source.elementType(), reduction);
        runOn(stream, () -> route.allReduce(stream, source, target, reduction));
    }

    /** Copies the root's tensor to that of every other rank. */
    public void broadcast(DeviceStream stream, Tensor tensor, int root) {
        checkTensor("broadcast", stream, tensor);
        checkRank(root, mesh.size);
        runOn(stream, () -> route.broadcast(stream, tensor, root));
    }

    /** Gives every rank all the sources, in the order of their ranks. The source may be this rank's part of the target. */
    public void allGather(DeviceStream stream, Tensor source, Tensor target) {
        checkPair("allGather", stream, source, target, mesh.size);
        runOn(stream, () -> route.allGather(stream, source, target));
    }

    /** Reduces all sources, and gives each rank its part. The target may be this rank's part of the source. */
    public void reduceScatter(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        checkPair("reduceScatter", stream, target, source, mesh.size);
        checkReduction("reduceScatter", source.elementType(), reduction);
        runOn(stream, () -> route.reduceScatter(stream, source, target, reduction));
    }

    /**
     * Sends to another rank, which receives the same count and type. Two ranks must not both send first: they use {@link
     * #exchange} for that.
     */
    public void send(DeviceStream stream, Tensor source, int peer) {
        checkTensor("send", stream, source);
        checkPeer(peer);
        runOn(stream, () -> route.send(stream, source, peer));
    }

    /** Receives from another rank. */
    public void receive(DeviceStream stream, Tensor target, int peer) {
        checkTensor("receive", stream, target);
        checkPeer(peer);
        run(() -> route.receive(stream, target, peer));
    }

    /**
     * Makes sends and receives that do not wait for each other, as in a swap, a ring or an all-to-all. Each peer has the
     * counterparts in an exchange of its own, and those between two ranks pair up in order. Other ranks need not call.
     *
     * @since 0.2
     */
    public void exchange(DeviceStream stream, Consumer<? super Exchange> describe) {
        Exchange exchange = new Exchange();
        describe.accept(exchange);
        List<Exchange.Part> parts = exchange.parts();
        checkStream(stream);
        for (Exchange.Part part : parts) {
            checkTensor("exchange", stream, part.tensor());
            checkPeer(part.peer());
        }
        checkTargetsApart(parts);
        runOn(stream, () -> route.exchange(stream, parts));
    }

    /**
     * Cuts the source into one equal part for each rank, and sends each rank its part. The target gets the parts for this
     * rank, in the order of the ranks that sent them. The two must not overlap.
     *
     * @since 0.2
     */
    public void allToAll(DeviceStream stream, Tensor source, Tensor target) {
        checkTensor("allToAll", stream, source);
        checkTensor("allToAll", stream, target);
        long count = Route.countOf(source);
        if (source.elementType() != target.elementType() || count != Route.countOf(target) || count % mesh.size != 0) {
            throw new BadArgumentException("allToAll needs two tensors of one type and one count that " + mesh.size
                    + " ranks divide, but was given " + source + " and " + target + ".");
        }
        checkTargetsApart(
                List.of(new Exchange.Part(true, source, mesh.rank), new Exchange.Part(false, target, mesh.rank)));
        if (mesh.hasFirstRelease()) {
            throw new UnsupportedFeatureException(
                    "A rank of the " + this + " runs a release before 0.2, which has no allToAll.");
        }
        Exchange exchange = new Exchange();
        mesh.others().forEach(peer -> exchange.send(partOf(source, peer), peer).receive(partOf(target, peer), peer));
        runOn(stream, () -> {
            route.exchange(stream, exchange.parts());
            stream.copy(
                    partOf(source, mesh.rank).data(), partOf(target, mesh.rank).data());
        });
    }

    private Tensor partOf(Tensor whole, int rank) {
        long bytes = whole.data().size() / mesh.size;
        return Tensor.of(
                whole.data().slice(rank * bytes, bytes),
                whole.elementType(),
                bytes / whole.elementType().bytes());
    }

    /** Blocks until every rank has called this, and the work queued on its stream before that has finished. */
    public void barrier(DeviceStream stream) {
        checkStream(stream);
        run(() -> route.barrier(stream));
    }

    /** Blocks until the work queued on a stream has finished, and throws if the communicator has failed. */
    public void await(DeviceStream stream) {
        checkStream(stream);
        run(() -> route.await(stream));
    }

    /**
     * Waits for the operations that are queued, and leaves. A vendor's library may also wait for the other ranks to leave.
     * From another thread, it fails a call that blocks.
     *
     * @throws TransportException if that takes longer than the operation timeout; the rest of the work is then aborted
     */
    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        if (failure.get() != null || !oneCallAtATime.tryLock()) {
            failure.compareAndSet(null, new TransportException(Reason.CLOSED, "It was closed during a call."));
            route.abort();
            return;
        }
        try {
            route.leave();
        } finally {
            oneCallAtATime.unlock();
        }
    }

    private void runOn(DeviceStream stream, Runnable operation) {
        run(() -> {
            route.catchUp(stream);
            operation.run();
        });
    }

    private void takeTurn() {
        try {
            if (!oneCallAtATime.tryLock()) {
                oneCallAtATime.lockInterruptibly();
            }
        } catch (InterruptedException e) {
            throw Deadline.interrupted(() -> "another thread's call on the " + this, e);
        }
    }

    private void run(Runnable operation) {
        takeTurn();
        try {
            checkHealthy();
            if (closed.get()) {
                throw new BadArgumentException("The " + this + " has been closed.");
            }
            try {
                operation.run();
            } catch (RuntimeException e) {
                checkHealthy();
                fail(e);
                throw e;
            }
            checkHealthy();
        } finally {
            oneCallAtATime.unlock();
        }
    }

    private void fail(RuntimeException cause) {
        if (failure.compareAndSet(null, cause)) {
            try {
                route.abort();
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(Communicator.class).warn("Cannot abort the {}", this, e);
            }
        }
    }

    private void checkHealthy() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw new TransportException(
                    cause instanceof TransportException ours ? ours.reason() : Reason.CONNECTION,
                    "The " + this + " has failed. " + cause.getMessage(),
                    cause);
        }
    }

    /** The whole has one part for each of so many ranks. */
    private void checkPair(String operation, DeviceStream stream, Tensor part, Tensor whole, int parts) {
        checkTensor(operation, stream, part);
        checkTensor(operation, stream, whole);
        DeviceSlice small = part.data();
        DeviceSlice large = whole.data();
        if (part.elementType() != whole.elementType() || small.size() * parts != large.size()) {
            throw new BadArgumentException(operation + " needs " + Route.countOf(part) * parts + " elements of "
                    + part.elementType() + " to go with " + part + ", but was given " + whole + ".");
        }
        long start = small.address() - large.address();
        boolean overlap = start < large.size() && -start < small.size();
        if (overlap && start != (parts == 1 ? 0 : mesh.rank * small.size())) {
            throw new BadArgumentException(
                    "The source and the target of " + operation + " overlap, other than as this rank's own part.");
        }
    }

    private void checkTensor(String operation, DeviceStream stream, Tensor tensor) {
        checkStream(stream);
        checkSupported(operation, tensor.elementType(), route.supports(tensor.elementType()));
        if (!tensor.isContiguous()) {
            throw new BadArgumentException(operation + " needs a contiguous tensor, but was given " + tensor + ".");
        }
        stream.recordUse(tensor.data());
        if (tensor.data().address() % tensor.elementType().bytes() != 0) {
            throw new BadArgumentException(
                    "The " + tensor.data() + " is not aligned for " + tensor.elementType() + ".");
        }
    }

    private void checkStream(DeviceStream stream) {
        if (stream.device() != device) {
            throw new BadArgumentException("The " + this + " cannot use a stream of " + stream.device() + ".");
        }
        // It throws for a stream that is closed, which must not count as a failure of the communicator.
        stream.nativeHandle();
    }

    private static void checkTargetsApart(List<Exchange.Part> parts) {
        List<Exchange.Part> byAddress = parts.stream()
                .filter(part -> part.tensor().data().size() > 0)
                .sorted(Comparator.comparingLong(part -> part.tensor().data().address()))
                .toList();
        long endOfAny = Long.MIN_VALUE;
        long endOfTargets = Long.MIN_VALUE;
        for (Exchange.Part part : byAddress) {
            DeviceSlice data = part.tensor().data();
            if (data.address() < (part.isSend() ? endOfTargets : endOfAny)) {
                throw new BadArgumentException(
                        "A target of an exchange overlaps another of its tensors, in " + data + ".");
            }
            endOfAny = Math.max(endOfAny, data.address() + data.size());
            endOfTargets = part.isSend() ? endOfTargets : data.address() + data.size();
        }
    }

    private void checkReduction(String operation, ElementType type, Reduction reduction) {
        checkSupported(operation, reduction, route.supports(reduction));
        checkSupported(operation, reduction + " of " + type, route.supports(type, reduction));
    }

    private void checkSupported(String operation, Object what, boolean supported) {
        if (!supported) {
            throw new UnsupportedFeatureException("The collective library of " + device + " has no " + what + " for "
                    + operation + ". Join withoutVendorLibrary() to run it over pipes.");
        }
    }

    private void checkPeer(int peer) {
        checkRank(peer, mesh.size);
        if (peer == mesh.rank) {
            throw new BadArgumentException("Rank " + peer + " cannot be its own peer.");
        }
    }

    private static void checkRank(int rank, int worldSize) {
        if (rank < 0 || rank >= worldSize) {
            throw new BadArgumentException("There is no rank " + rank + " among " + worldSize + ", counted from 0.");
        }
    }

    @Override
    public String toString() {
        return "communicator '" + mesh.name + "' (rank " + mesh.rank + " of " + mesh.size + ", on " + device + ")";
    }
}
