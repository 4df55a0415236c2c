package io.accelport.transport.collective;

import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.transport.Tensor;
import io.accelport.transport.internal.wire.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Collectives through the host, a bounded piece at a time. In an all-reduce each element is reduced by one rank, so all get
 * the same bits and a rank sends less than twice the tensor. To keep the order of the ranks, each sends its share straight to
 * the rank that reduces it. Where the order cannot matter or was waived, {@link Halving} takes far fewer messages.
 */
final class PipeRoute implements Route {
    private static final int ROUND_BYTES = 4 << 20;
    private static final int RELAYED_BYTES = 512 << 10;
    private static final long IDLE_SECONDS = 1;
    private static final int SMALLEST_PIECE = 16 << 10;

    private final Mesh mesh;

    /** What one rank sends another in one round; a whole number of any element. */
    private final int pieceBytes;

    private final boolean keepsRankOrder;

    /** Waits for a stream in the caller's place. Its thread ends when it is idle. */
    private final Executor waiter = new ThreadPoolExecutor(
            0,
            1,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> CoreThreads.create("accelport-communicator-wait", task));

    /** The first release knows only schemes in which all ranks talk to each other. For two ranks nothing is better. */
    private final boolean relays;

    PipeRoute(Mesh mesh, boolean keepsRankOrder) {
        this.mesh = mesh;
        this.keepsRankOrder = keepsRankOrder;
        relays = mesh.size > 2 && !mesh.hasFirstRelease();
        pieceBytes = Math.max(SMALLEST_PIECE, ROUND_BYTES / mesh.size) & -Long.BYTES;
    }

    private interface Round {
        void run(long offset, int length);
    }

    /** An empty tensor has one round too, so that ranks which disagree find out. */
    private static void inRounds(long bytes, int most, Round round) {
        long offset = 0;
        do {
            round.run(offset, (int) Math.min(most, bytes - offset));
            offset += most;
        } while (offset < bytes);
    }

    @Override
    public boolean supports(ElementType type) {
        return true;
    }

    @Override
    public boolean supports(Reduction reduction) {
        return true;
    }

    @Override
    public boolean supports(ElementType type, Reduction reduction) {
        return true;
    }

    @Override
    public void allReduce(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        String operation = describe("allReduce " + reduction, source);
        ElementType type = source.elementType();
        if (relays && !(keepsRankOrder && Arithmetic.isReal(type))) {
            allReduceByHalving(stream, source, target, reduction, operation + " by halving");
            return;
        }
        inRounds(source.data().size(), pieceBytes * mesh.size, (offset, length) -> {
            ByteBuffer all = download(stream, source.data().slice(offset, length));
            List<ByteBuffer> shares = mesh.exchange(operation, rank -> shareOf(all, rank, type));
            ByteBuffer reduced = Arithmetic.reduce(shares, type, reduction);
            List<ByteBuffer> results = mesh.exchange(operation, rank -> reduced);
            for (int rank = 0; rank < mesh.size; rank++) {
                ByteBuffer share = shareOf(all, rank, type);
                share.put(exactly(share.remaining(), results.get(rank)));
            }
            stream.copy(all, target.data().slice(offset, length));
        });
    }

    private void allReduceByHalving(
            DeviceStream stream, Tensor source, Tensor target, Reduction reduction, String operation) {
        mesh.agreeOn(operation);
        Halving halving = new Halving(mesh.size, mesh.rank, (to, bytes, from) -> mesh.swap(operation, to, bytes, from));
        inRounds(source.data().size(), ROUND_BYTES, (offset, length) -> {
            ByteBuffer all = download(stream, source.data().slice(offset, length));
            halving.allReduce(all, source.elementType(), reduction);
            stream.copy(all, target.data().slice(offset, length));
        });
    }

    private ByteBuffer shareOf(ByteBuffer all, int rank, ElementType type) {
        long count = all.capacity() / type.bytes();
        int start = (int) (count * rank / mesh.size);
        int end = (int) (count * (rank + 1) / mesh.size);
        return all.slice(start * type.bytes(), (end - start) * type.bytes());
    }

    @Override
    public void broadcast(DeviceStream stream, Tensor tensor, int root) {
        String operation = describe("broadcast from rank " + root, tensor);
        if (relays) {
            broadcastDownATree(stream, tensor, root, operation);
            return;
        }
        inRounds(tensor.data().size(), pieceBytes, (offset, length) -> {
            DeviceSlice piece = tensor.data().slice(offset, length);
            ByteBuffer own = mesh.rank == root ? download(stream, piece) : Mesh.NOTHING;
            List<ByteBuffer> pieces = mesh.exchange(operation, rank -> own);
            if (mesh.rank != root) {
                upload(stream, pieces.get(root), piece);
            }
        });
    }

    /** Each rank passes a piece on to at most two others, while the next piece is on its way to it. */
    private void broadcastDownATree(DeviceStream stream, Tensor tensor, int root, String operation) {
        mesh.agreeOn(operation);
        int place = Math.floorMod(mesh.rank - root, mesh.size);
        inRounds(tensor.data().size(), RELAYED_BYTES, (offset, length) -> {
            DeviceSlice range = tensor.data().slice(offset, length);
            int parent = ((place - 1) / 2 + root) % mesh.size;
            ByteBuffer piece = place == 0
                    ? download(stream, range)
                    : new Deadline(mesh.timeout)
                            .await(
                                    mesh.receive(parent, operation),
                                    () -> "rank " + parent + " to pass on the " + operation);
            Map<CompletableFuture<?>, Integer> sends = new LinkedHashMap<>();
            for (int child = 2 * place + 1; child <= 2 * place + 2 && child < mesh.size; child++) {
                int peer = (child + root) % mesh.size;
                sends.put(mesh.send(peer, operation, piece), peer);
            }
            if (place > 0) {
                upload(stream, piece, range);
            }
            mesh.awaitAll(List.of(), sends, operation, new Deadline(mesh.timeout));
        });
    }

    @Override
    public void allGather(DeviceStream stream, Tensor source, Tensor target) {
        String operation = describe("allGather", source);
        long each = source.data().size();
        inRounds(each, pieceBytes, (offset, length) -> {
            ByteBuffer own = download(stream, source.data().slice(offset, length));
            List<ByteBuffer> pieces = mesh.exchange(operation, rank -> own);
            for (int rank = 0; rank < mesh.size; rank++) {
                upload(stream, pieces.get(rank), target.data().slice(rank * each + offset, length));
            }
        });
    }

    @Override
    public void reduceScatter(DeviceStream stream, Tensor source, Tensor target, Reduction reduction) {
        String operation = describe("reduceScatter " + reduction, source);
        long each = target.data().size();
        inRounds(each, pieceBytes, (offset, length) -> {
            List<ByteBuffer> pieces = mesh.exchange(
                    operation, rank -> download(stream, source.data().slice(rank * each + offset, length)));
            upload(
                    stream,
                    Arithmetic.reduce(pieces, source.elementType(), reduction),
                    target.data().slice(offset, length));
        });
    }

    @Override
    public void send(DeviceStream stream, Tensor source, int peer) {
        String operation = describe("send", source);
        inRounds(source.data().size(), ROUND_BYTES, (offset, length) -> {
            ByteBuffer piece = download(stream, source.data().slice(offset, length));
            new Deadline(mesh.timeout).await(mesh.send(peer, operation, piece), () -> "rank " + peer + " to receive");
        });
    }

    @Override
    public void receive(DeviceStream stream, Tensor target, int peer) {
        String operation = describe("send", target);
        inRounds(target.data().size(), ROUND_BYTES, (offset, length) -> {
            ByteBuffer piece =
                    new Deadline(mesh.timeout).await(mesh.receive(peer, operation), () -> "rank " + peer + " to send");
            upload(stream, piece, target.data().slice(offset, length));
        });
    }

    /** Each round moves one piece to and one from each peer that has any left, so both ends are in the same round. */
    @Override
    public void exchange(DeviceStream stream, List<Exchange.Part> parts) {
        Map<Integer, Queue<Piece>> sends = piecesByPeer(parts, true);
        Map<Integer, Queue<Piece>> receives = piecesByPeer(parts, false);
        while (!sends.isEmpty() || !receives.isEmpty()) {
            List<Piece> arriving = takeRound(receives);
            List<CompletableFuture<ByteBuffer>> arrivals = arriving.stream()
                    .map(piece -> mesh.receive(piece.peer, piece.operation))
                    .toList();
            Map<CompletableFuture<?>, Integer> peers = new LinkedHashMap<>();
            for (int i = 0; i < arriving.size(); i++) {
                peers.put(arrivals.get(i), arriving.get(i).peer);
            }
            for (Piece piece : takeRound(sends)) {
                peers.put(mesh.send(piece.peer, piece.operation, download(stream, piece.range)), piece.peer);
            }
            mesh.awaitAll(arrivals, peers, "exchange", new Deadline(mesh.timeout));
            for (int i = 0; i < arriving.size(); i++) {
                upload(stream, arrivals.get(i).join(), arriving.get(i).range);
            }
        }
    }

    private record Piece(int peer, String operation, DeviceSlice range) {}

    private Map<Integer, Queue<Piece>> piecesByPeer(List<Exchange.Part> parts, boolean sends) {
        Map<Integer, Queue<Piece>> pieces = new TreeMap<>();
        for (Exchange.Part part : parts) {
            if (part.isSend() == sends) {
                Queue<Piece> queue = pieces.computeIfAbsent(part.peer(), peer -> new ArrayDeque<>());
                String operation = describe("exchange", part.tensor());
                DeviceSlice data = part.tensor().data();
                inRounds(
                        data.size(),
                        pieceBytes,
                        (offset, length) -> queue.add(new Piece(part.peer(), operation, data.slice(offset, length))));
            }
        }
        return pieces;
    }

    private static List<Piece> takeRound(Map<Integer, Queue<Piece>> pieces) {
        List<Piece> round = pieces.values().stream().map(Queue::remove).toList();
        pieces.values().removeIf(Queue::isEmpty);
        return round;
    }

    @Override
    public void barrier(DeviceStream stream) {
        await(stream);
        mesh.exchange("barrier", rank -> Mesh.NOTHING);
    }

    @Override
    public void await(DeviceStream stream) {
        catchUp(stream);
        stream.synchronize();
    }

    /** Nothing could end a wait inside a copy to the host, so the stream's earlier work is waited for here. */
    @Override
    public void catchUp(DeviceStream stream) {
        if (!stream.isIdle()) {
            Deadline.none()
                    .await(
                            mesh.unlessClosed(CompletableFuture.runAsync(stream::synchronize, waiter)),
                            () -> "the work on " + stream);
        }
    }

    @Override
    public void abort() {
        mesh.close();
    }

    @Override
    public void leave() {
        mesh.close();
    }

    private static String describe(String operation, Tensor tensor) {
        return operation + " of " + Route.countOf(tensor) + " " + tensor.elementType();
    }

    private static ByteBuffer download(DeviceStream stream, DeviceSlice source) {
        ByteBuffer bytes = ByteBuffer.allocate((int) source.size());
        stream.copy(source, bytes);
        return bytes;
    }

    private static void upload(DeviceStream stream, ByteBuffer bytes, DeviceSlice target) {
        stream.copy(exactly(target.size(), bytes), target);
    }

    static ByteBuffer exactly(long size, ByteBuffer bytes) {
        if (bytes.remaining() != size) {
            throw Frames.corrupt("A rank sent " + bytes.remaining() + " bytes where " + size + " were due.");
        }
        return bytes;
    }
}
