package io.accelport.transport.collective;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Registration;
import io.accelport.spi.BackendGoneException;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Futures;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A pipe from one rank to each other. A message's type says which operation its sender is in. */
// A stage whose result is dropped here passes its outcome to another future, or has none that matters.
@SuppressWarnings("FutureReturnValueIgnored")
final class Mesh implements AutoCloseable {
    static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private static final String CONNECTED = "connected";

    final String name;
    final int size;
    final int rank;
    final Duration timeout;
    private final Accelport port;
    private final Pipes pipes;
    private final Registration onClose;

    /** Fails when the mesh or its Accelport closes. */
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    private final Map<Integer, Pipe> peers = new ConcurrentHashMap<>();
    private volatile boolean hasFirstRelease;

    Mesh(Accelport port, String name, int size, int rank, CommunicatorOptions options) {
        this.port = port;
        this.name = name;
        this.size = size;
        this.rank = rank;
        timeout = options.operationTimeout;
        pipes = Pipes.open(port, own -> {
            options.pipes.accept(own);
            own.limits(Limits.defaults().withTensors(0));
        });
        onClose = port.onClose(() -> closed.completeExceptionally(gone()));
    }

    private BackendGoneException gone() {
        return new BackendGoneException("Accelport was closed, and with it rank " + rank + " of '" + name + "'.");
    }

    /** A rendezvous knows nothing of Accelport, so its closing is passed on as an interrupt. */
    private List<String> meet(Rendezvous rendezvous, Card own, Duration timeout) {
        Thread meeting = Thread.currentThread();
        AtomicBoolean decided = new AtomicBoolean();
        Registration hook = port.onClose(() -> {
            synchronized (decided) {
                if (!decided.getAndSet(true)) {
                    meeting.interrupt();
                }
            }
        });
        List<String> texts = List.of();
        RuntimeException failure = null;
        try (hook) {
            texts = rendezvous.exchange(name, size, rank, own.text(), timeout);
        } catch (RuntimeException e) {
            failure = e;
        }
        synchronized (decided) {
            if (decided.getAndSet(true)) {
                Thread.interrupted();
                throw gone();
            }
        }
        if (failure != null) {
            throw failure;
        }
        return texts;
    }

    /** Each rank calls those below it. Returns everyone's card. */
    List<Card> connect(Rendezvous rendezvous, CommunicatorOptions options, String library, Deadline deadline) {
        try (Listener listener = pipes.listen(new InetSocketAddress(options.host, 0))) {
            String host = new InetSocketAddress(options.host, 0).getHostString();
            int number = ((InetSocketAddress) listener.address()).getPort();
            Card own = new Card(host, number, Card.newToken(), size, library);
            CompletableFuture<Boolean> called = new CompletableFuture<>();
            acceptCallers(listener, own.token(), called);
            List<Card> cards = read(meet(rendezvous, own, options.joinTimeout), own);
            hasFirstRelease = cards.stream().anyMatch(Card::isOfFirstRelease);
            for (int other = 0; other < rank; other++) {
                Card card = cards.get(other);
                Pipe pipe = deadline.await(blaming(other, pipes.connect(card.address())), this::unconnected);
                Message hello = Message.builder(card.token()).id(rank).build();
                deadline.await(blaming(other, pipe.send(hello)), this::unconnected);
                peers.put(other, pipe);
            }
            if (peers.size() < size - 1) {
                deadline.await(unlessClosed(called), this::unconnected);
            }
            answerCallers(deadline);
            return cards;
        } finally {
            rendezvous.leave(name, rank);
        }
    }

    /** A call shows that its rank has all the cards, and an answer shows the same. Until then, none may be cleared up. */
    private void answerCallers(Deadline deadline) {
        for (int caller = rank + 1; caller < size; caller++) {
            deadline.await(send(caller, CONNECTED, NOTHING), this::unconnected);
        }
        for (int called = 0; called < rank; called++) {
            String awaited = "rank " + called + " of '" + name + "' to connect to the others";
            deadline.await(receive(called, CONNECTED), () -> awaited);
        }
    }

    private List<Card> read(List<String> texts, Card own) {
        if (texts.size() != size || !texts.get(rank).equals(own.text())) {
            throw new TransportException(
                    Reason.MISMATCH,
                    "The rendezvous of '" + name + "' did not give " + size + " cards with this one as rank " + rank
                            + ".");
        }
        List<Card> cards = new ArrayList<>();
        for (String text : texts) {
            Card card = Card.parse(text, cards.size());
            if (card.worldSize() != size) {
                throw new TransportException(
                        Reason.MISMATCH,
                        "Rank " + cards.size() + " of '" + name + "' counts " + card.worldSize() + " ranks, and rank "
                                + rank + " counts " + size + ".");
            }
            cards.add(card);
        }
        return cards;
    }

    private void acceptCallers(Listener listener, String token, CompletableFuture<Boolean> called) {
        listener.accept().thenAccept(pipe -> {
            pipe.receive().whenComplete((hello, failure) -> {
                boolean expected =
                        hello != null && hello.type().equals(token) && hello.id() > rank && hello.id() < size;
                if (!expected || peers.putIfAbsent((int) hello.id(), pipe) != null) {
                    pipe.close();
                } else if (IntStream.range(rank + 1, size).allMatch(peers::containsKey)) {
                    called.complete(true);
                }
            });
            acceptCallers(listener, token, called);
        });
    }

    private String unconnected() {
        return "the ranks "
                + others().stream().filter(it -> !peers.containsKey(it)).toList() + " of '" + name + "' to connect";
    }

    /** Tells whether a rank runs the first release, once they have connected. */
    boolean hasFirstRelease() {
        return hasFirstRelease;
    }

    List<Integer> others() {
        return IntStream.range(0, size).filter(it -> it != rank).boxed().toList();
    }

    CompletableFuture<?> send(int peer, String operation, ByteBuffer bytes) {
        return blaming(
                peer,
                pipeTo(peer).send(Message.builder(operation).payload(bytes).build()));
    }

    CompletableFuture<ByteBuffer> receive(int peer, String operation) {
        return blaming(peer, pipeTo(peer).receive()).thenApply(message -> {
            if (!message.type().equals(operation)) {
                throw new TransportException(
                        Reason.MISMATCH,
                        "The ranks of '" + name + "' disagree: rank " + rank + " expects " + operation + ", but rank "
                                + peer + " called " + message.type().replaceAll("\\p{C}", " ") + ".");
            }
            return message.payload();
        });
    }

    /** Sends to one rank while it receives from another. */
    ByteBuffer swap(String operation, int to, ByteBuffer bytes, int from) {
        CompletableFuture<ByteBuffer> received = receive(from, operation);
        Map<CompletableFuture<?>, Integer> steps = new LinkedHashMap<>();
        steps.put(received, from);
        steps.put(send(to, operation, bytes), to);
        awaitAll(List.of(received), steps, operation, new Deadline(timeout));
        return received.join();
    }

    /** Starts an operation in which not all ranks talk to each other. If any two disagree, then two neighbours do. */
    void agreeOn(String operation) {
        swap(operation, (rank + 1) % size, NOTHING, (rank + size - 1) % size);
    }

    /** Returns a future that also ends when the mesh or its Accelport closes. */
    CompletableFuture<?> unlessClosed(CompletableFuture<?> future) {
        return CompletableFuture.anyOf(future, closed);
    }

    /** Sends each rank its part, and returns what each sent here; this rank's own part passes straight through. */
    List<ByteBuffer> exchange(String operation, IntFunction<ByteBuffer> parts) {
        return exchange(operation, parts, new Deadline(timeout));
    }

    List<ByteBuffer> exchange(String operation, IntFunction<ByteBuffer> parts, Deadline deadline) {
        Map<Integer, CompletableFuture<ByteBuffer>> arrivals = new TreeMap<>();
        Map<CompletableFuture<?>, Integer> steps = new LinkedHashMap<>();
        for (int peer : others()) {
            CompletableFuture<ByteBuffer> received = receive(peer, operation);
            arrivals.put(peer, received);
            steps.put(received, peer);
            steps.put(send(peer, operation, parts.apply(peer)), peer);
        }
        awaitAll(arrivals.values(), steps, operation, deadline);
        arrivals.put(rank, CompletableFuture.completedFuture(parts.apply(rank)));
        return arrivals.values().stream().map(CompletableFuture::join).toList();
    }

    /**
     * Waits for sends and receives, each with its peer. The first receive that fails ends the wait, even if another rank
     * is slow.
     */
    void awaitAll(
            Collection<CompletableFuture<ByteBuffer>> receives,
            Map<CompletableFuture<?>, Integer> steps,
            String operation,
            Deadline deadline) {
        CompletableFuture<Boolean> failed = new CompletableFuture<>();
        receives.forEach(received -> received.exceptionally(failure -> {
            failed.completeExceptionally(failure);
            return NOTHING;
        }));
        CompletableFuture<?> all = CompletableFuture.allOf(steps.keySet().toArray(CompletableFuture<?>[]::new));
        deadline.await(CompletableFuture.anyOf(failed, all), () -> {
            steps.keySet().removeIf(CompletableFuture::isDone);
            return "the ranks " + new TreeSet<>(steps.values()) + " of '" + name + "' to call " + operation;
        });
    }

    private Pipe pipeTo(int peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    private <T> CompletableFuture<T> blaming(int peer, CompletableFuture<T> future) {
        return future.exceptionally(failure -> {
            RuntimeException cause = Futures.unwrap(failure);
            throw new TransportException(
                    cause instanceof TransportException ours && ours.reason() == Reason.UNTRUSTED
                            ? Reason.UNTRUSTED
                            : Reason.CONNECTION,
                    "Rank " + rank + " of '" + name + "' has lost rank " + peer + ", which died, failed or left. "
                            + cause.getMessage(),
                    cause);
        });
    }

    @Override
    public void close() {
        onClose.close();
        closed.completeExceptionally(
                new TransportException(Reason.CLOSED, "Rank " + rank + " of '" + name + "' has been closed."));
        pipes.close();
    }
}
