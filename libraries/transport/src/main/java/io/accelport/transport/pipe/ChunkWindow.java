package io.accelport.transport.pipe;

import io.accelport.transport.Chunk;
import io.accelport.transport.ChunkedMessage;
import io.accelport.transport.internal.wire.Futures;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Has the worker keep a few of a message's chunks open, so that the device works ahead of the socket. */
final class ChunkWindow<M extends ChunkedMessage> {
    private static final int WIDTH = 4;

    private final Direction direction;
    private final CompletableFuture<M> message;
    private final Deque<CompletableFuture<Open>> open = new ArrayDeque<>();
    private long unopened;

    /** The worker's alone. */
    private @Nullable RuntimeException failure;

    record Open(Chunk chunk, ByteBuffer bytes) {}

    /** The supplier runs on the worker. */
    ChunkWindow(Direction direction, Supplier<M> message, long chunks) {
        this.direction = direction;
        this.message = CompletableFuture.supplyAsync(message, direction.worker);
        for (unopened = chunks; unopened > 0 && open.size() < WIDTH; ) {
            openNext();
        }
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** Returns the oldest chunk, or null if it is not ready; the direction then runs again when it is. */
    @Nullable
    Open first() {
        return direction.isDone(open.getFirst()) ? Futures.join(open.getFirst()) : null;
    }

    /** Has the worker finish the oldest chunk, which the socket no longer touches, and open another. */
    void advance(Consumer<Chunk> finish) {
        Chunk chunk = open.removeFirst().join().chunk();
        direction.worker.execute(() -> {
            try {
                finish.accept(chunk);
            } catch (RuntimeException e) {
                failure = e;
            }
        });
        if (unopened > 0) {
            openNext();
        }
    }

    private void openNext() {
        unopened--;
        open.add(start(whole -> {
            Chunk chunk = whole.nextChunk();
            chunk.onRevoke(direction.connection::stopForRevocation);
            return chunk.ready().thenApply(bytes -> new Open(chunk, bytes.slice()));
        }));
    }

    /** Runs code on the worker, after all that came before it, and unless any of that failed. */
    <T> CompletableFuture<T> start(Function<M, CompletableFuture<T>> code) {
        return CompletableFuture.completedFuture(true)
                .thenComposeAsync(
                        unused -> {
                            if (failure != null) {
                                throw failure;
                            }
                            return code.apply(Futures.join(message));
                        },
                        direction.worker);
    }

    /** Has the worker close the message, if there ever was one. */
    void close() {
        direction.worker.execute(() -> {
            if (!message.isCompletedExceptionally()) {
                message.join().close();
            }
        });
    }
}
