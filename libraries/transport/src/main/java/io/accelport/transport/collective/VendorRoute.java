package io.accelport.transport.collective;

import io.accelport.runtime.CollectiveGroup;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.transport.Tensor;
import io.accelport.transport.internal.wire.Futures;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Collectives in the vendor's library. Such a library may wait for a dead rank for ever, so the mesh stays open: a pipe
 * that ends without a farewell fails the communicator, as does anything that the library itself reports.
 */
// A stage whose result is dropped here passes its outcome to another future, or has none that matters.
@SuppressWarnings("FutureReturnValueIgnored")
final class VendorRoute implements Route {
    private static final String FAREWELL = "farewell";
    private static final long HEALTH_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final Executor OWN_THREAD = task -> CoreThreads.start("accelport-communicator", task);

    private final Mesh mesh;
    private final CollectiveGroup group;
    private final List<ElementType> types;
    private final List<Reduction> reductions;
    private final CompletableFuture<Boolean> rankLost = new CompletableFuture<>();
    private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();
    private volatile boolean ended;

    VendorRoute(Device device, Mesh mesh, Deadline deadline) {
        this.mesh = mesh;
        types = device.withCapability(
                Collectives.class,
                library -> Arrays.stream(ElementType.values())
                        .filter(library::supports)
                        .toList());
        reductions = device.withCapability(
                Collectives.class,
                library -> Arrays.stream(Reduction.values())
                        .filter(library::supports)
                        .toList());
        ByteBuffer own = mesh.rank > 0
                ? Mesh.NOTHING
                : ByteBuffer.wrap(device.withCapability(
                        Collectives.class,
                        library -> library.newGroupId(device.id().ordinal())));
        ByteBuffer chosen = mesh.exchange("join", rank -> own).get(0);
        byte[] id = new byte[chosen.remaining()];
        chosen.get(id);
        for (int peer : mesh.others()) {
            mesh.receive(peer, FAREWELL).exceptionally(failure -> {
                rankLost.completeExceptionally(failure);
                return Mesh.NOTHING;
            });
        }
        CompletableFuture<CollectiveGroup> joining =
                CompletableFuture.supplyAsync(() -> CollectiveGroup.join(device, id, mesh.size, mesh.rank), OWN_THREAD);
        try {
            deadline.await(CompletableFuture.anyOf(joining, rankLost), () -> "the library to join '" + mesh.name + "'");
        } catch (RuntimeException e) {
            joining.thenAccept(CollectiveGroup::abort);
            throw e;
        }
        group = joining.join();
    }

    /** Tells the listener, on a thread of its own, of the first failure in the background. */
    void watch(Consumer<RuntimeException> failed) {
        OWN_THREAD.execute(() -> {
            try {
                while (!ended) {
                    rankLost.getNow(true);
                    group.checkHealth();
                    LockSupport.parkNanos(HEALTH_CHECK_NANOS);
                }
            } catch (RuntimeException e) {
                if (!ended) {
                    failed.accept(Futures.unwrap(e));
                }
            }
        });
    }

    @Override
    public boolean supports(ElementType type) {
        return types.contains(type);
    }

    @Override
    public boolean supports(Reduction reduction) {
        return reductions.contains(reduction);
    }

    private void queue(DeviceStream stream, Tensor source, Tensor target, CollectiveGroup.Operation operation) {
        if (source.data().size() > 0) {
            group.queue(stream, source.data(), target.data(), operation);
        }
    }

    @Override
    public void allReduce(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        queue(
                stream,
                source,
                target,
                (library, device, lane, ranks, from, to) -> library.allReduce(
                        device, lane, ranks, from, to, Route.countOf(source), source.elementType(), reduction));
    }

    @Override
    public void broadcast(DeviceStream stream, Tensor tensor, int root) {
        queue(
                stream,
                tensor,
                tensor,
                (library, device, lane, ranks, from, to) ->
                        library.broadcast(device, lane, ranks, to, Route.countOf(tensor), tensor.elementType(), root));
    }

    @Override
    public void allGather(DeviceStream stream, Tensor source, Tensor target) {
        queue(
                stream,
                source,
                target,
                (library, device, lane, ranks, from, to) ->
                        library.allGather(device, lane, ranks, from, to, Route.countOf(source), source.elementType()));
    }

    @Override
    public void reduceScatter(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        queue(
                stream,
                source,
                target,
                (library, device, lane, ranks, from, to) -> library.reduceScatter(
                        device, lane, ranks, from, to, Route.countOf(target), source.elementType(), reduction));
    }

    @Override
    public void send(DeviceStream stream, Tensor source, int peer) {
        queue(
                stream,
                source,
                source,
                (library, device, lane, ranks, from, to) ->
                        library.send(device, lane, ranks, from, Route.countOf(source), source.elementType(), peer));
    }

    @Override
    public void receive(DeviceStream stream, Tensor target, int peer) {
        queue(
                stream,
                target,
                target,
                (library, device, lane, ranks, from, to) ->
                        library.receive(device, lane, ranks, to, Route.countOf(target), target.elementType(), peer));
    }

    @Override
    public void barrier(DeviceStream stream) {
        try (DeviceBuffer word = stream.allocate(Float.BYTES)) {
            Tensor zero = Tensor.of(word, ElementType.FLOAT32);
            stream.fill(word, (byte) 0);
            allReduce(stream, zero, zero, Reduction.SUM);
        }
        await(stream);
    }

    @Override
    public void await(DeviceStream stream) {
        // A library without an abort may never let the stream go on.
        CompletableFuture<?> done = CompletableFuture.anyOf(stream.completion(), aborted);
        new Deadline(mesh.timeout).await(done, () -> "the work of '" + mesh.name + "' on " + stream);
        group.checkHealth();
    }

    @Override
    public void abort() {
        ended = true;
        aborted.complete(true);
        try (mesh) {
            group.abort();
        }
    }

    @Override
    public void leave() {
        try (mesh) {
            group.close();
            ended = true;
            // A rank that has left already needs no farewell.
            for (int peer : mesh.others()) {
                mesh.send(peer, FAREWELL, Mesh.NOTHING)
                        .handle((sent, failure) -> true)
                        .join();
            }
        } finally {
            ended = true;
        }
    }
}
