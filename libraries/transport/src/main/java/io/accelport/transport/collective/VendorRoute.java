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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Collectives in the vendor's library. Such a library may wait for a dead rank for ever, so the mesh stays open: a pipe
 * that ends without a farewell fails the communicator, as does anything that the library itself reports.
 */
// A stage whose result is dropped here passes its outcome to another future, or has none that matters.
@SuppressWarnings("FutureReturnValueIgnored")
final class VendorRoute implements Route {
    private static final String FAREWELL = "farewell";
    private static final long HEALTH_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Mesh mesh;
    private final CollectiveGroup group;
    private final List<ElementType> types;
    private final List<Reduction> reductions;
    private final List<Map.Entry<ElementType, Reduction>> pairs = new ArrayList<>();
    private final CompletableFuture<Boolean> rankLost = new CompletableFuture<>();
    private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();
    private volatile boolean ended;

    /** Throws when the present call has waited long enough for the library. */
    private volatile Runnable patience;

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
        for (ElementType type : types) {
            reductions.stream()
                    .filter(it -> device.withCapability(Collectives.class, library -> library.supports(type, it)))
                    .forEach(it -> pairs.add(Map.entry(type, it)));
        }
        ByteBuffer own = mesh.rank > 0
                ? Mesh.NOTHING
                : ByteBuffer.wrap(device.withCapability(
                        Collectives.class,
                        library -> library.newGroupId(device.id().ordinal())));
        ByteBuffer chosen = mesh.exchange("join", rank -> own, deadline).get(0);
        byte[] id = new byte[chosen.remaining()];
        chosen.get(id);
        for (int peer : mesh.others()) {
            mesh.receive(peer, FAREWELL).exceptionally(failure -> {
                rankLost.completeExceptionally(failure);
                return Mesh.NOTHING;
            });
        }
        Supplier<String> awaited = () -> "the library to join '" + mesh.name + "'";
        patience = () -> {
            if (rankLost.isDone()) {
                deadline.await(rankLost, awaited);
            }
            deadline.checkWithInterrupt(awaited);
        };
        group = CollectiveGroup.join(device, id, mesh.size, mesh.rank, () -> patience.run());
    }

    /** Starts the clock for a call. From here on it is the watcher that notices a lost rank. */
    private void begin(String call) {
        Deadline deadline = new Deadline(mesh.timeout);
        patience = () -> deadline.checkWithInterrupt(() -> "the other ranks of '" + mesh.name + "' to " + call);
    }

    /** Tells the listener, on a thread of its own, of the first failure in the background. */
    void watch(Consumer<RuntimeException> failed) {
        CoreThreads.start("accelport-communicator", () -> {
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

    @Override
    public boolean supports(ElementType type, Reduction reduction) {
        return pairs.contains(Map.entry(type, reduction));
    }

    private void queue(
            String call, DeviceStream stream, Tensor source, Tensor target, CollectiveGroup.Operation operation) {
        if (source.data().size() > 0) {
            begin("take part in " + call);
            group.queue(stream, source.data(), target.data(), operation);
        }
    }

    @Override
    public void allReduce(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        queue(
                "allReduce",
                stream,
                source,
                target,
                (library, device, onStream, ranks, from, to) -> library.allReduce(
                        device, onStream, ranks, from, to, Route.countOf(source), source.elementType(), reduction));
    }

    @Override
    public void broadcast(DeviceStream stream, Tensor tensor, int root) {
        queue(
                "broadcast",
                stream,
                tensor,
                tensor,
                (library, device, onStream, ranks, from, to) -> library.broadcast(
                        device, onStream, ranks, to, Route.countOf(tensor), tensor.elementType(), root));
    }

    @Override
    public void allGather(DeviceStream stream, Tensor source, Tensor target) {
        queue(
                "allGather",
                stream,
                source,
                target,
                (library, device, onStream, ranks, from, to) -> library.allGather(
                        device, onStream, ranks, from, to, Route.countOf(source), source.elementType()));
    }

    @Override
    public void reduceScatter(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        queue(
                "reduceScatter",
                stream,
                source,
                target,
                (library, device, onStream, ranks, from, to) -> library.reduceScatter(
                        device, onStream, ranks, from, to, Route.countOf(target), source.elementType(), reduction));
    }

    @Override
    public void send(DeviceStream stream, Tensor source, int peer) {
        queue(
                "send",
                stream,
                source,
                source,
                (library, device, onStream, ranks, from, to) ->
                        library.send(device, onStream, ranks, from, Route.countOf(source), source.elementType(), peer));
    }

    @Override
    public void receive(DeviceStream stream, Tensor target, int peer) {
        queue(
                "receive",
                stream,
                target,
                target,
                (library, device, onStream, ranks, from, to) -> library.receive(
                        device, onStream, ranks, to, Route.countOf(target), target.elementType(), peer));
    }

    @Override
    public void exchange(DeviceStream stream, List<Exchange.Part> parts) {
        begin("take part in exchange");
        group.exchange(
                stream,
                parts.stream()
                        .filter(part -> part.tensor().data().size() > 0)
                        .map(VendorRoute::forGroup)
                        .toList());
    }

    private static CollectiveGroup.Part forGroup(Exchange.Part part) {
        Tensor tensor = part.tensor();
        return part.isSend()
                ? CollectiveGroup.Part.send(tensor.data(), tensor.elementType(), part.peer())
                : CollectiveGroup.Part.receive(tensor.data(), tensor.elementType(), part.peer());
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
            begin("finish their work and leave");
            group.close();
            ended = true;
            // A rank that has left already needs no farewell.
            Futures.awaitUnlessInterrupted(CompletableFuture.allOf(mesh.others().stream()
                            .map(peer -> mesh.send(peer, FAREWELL, Mesh.NOTHING))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(mesh.timeout.toNanos(), TimeUnit.NANOSECONDS)
                    .handle((sent, failure) -> true));
        } finally {
            ended = true;
        }
    }
}
