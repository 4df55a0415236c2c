package io.accelport.transport.pipe;

import io.accelport.transport.Chunk;
import io.accelport.transport.ChunkedMessage;
import io.accelport.transport.internal.wire.Futures;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps a few of a message's chunks open, so that the device works ahead of the wire. It is for a worker. */
final class ChunkWindow {
    private static final int WIDTH = 4;

    private final Direction direction;
    private final ChunkedMessage message;
    private final Deque<Open> open = new ArrayDeque<>();
    private long unopened;

    private record Open(Chunk chunk, CompletableFuture<ByteBuffer> bytes) {}

    ChunkWindow(Direction direction, ChunkedMessage message) {
        this.direction = direction;
        this.message = message;
        unopened = message.chunkCount();
    }

    boolean isEmpty() {
        return open.isEmpty() && unopened == 0;
    }

    /** Tells whether every byte has been moved, though a chunk may still be open. It touches no device. */
    boolean isDrained() {
        return unopened == 0
                && open.stream()
                        .map(Open::bytes)
                        .allMatch(bytes -> bytes.isDone()
                                && !bytes.isCompletedExceptionally()
                                && !bytes.join().hasRemaining());
    }

    /** Returns the oldest chunk's memory, or null if it is not ready; the direction then runs again when it is. */
    @Nullable
    ByteBuffer firstBytes() {
        for (; unopened > 0 && open.size() < WIDTH; unopened--) {
            Chunk chunk = message.nextChunk();
            chunk.onRevoke(direction.connection::stopForRevocation);
            open.add(new Open(chunk, chunk.ready()));
        }
        CompletableFuture<ByteBuffer> bytes = open.getFirst().bytes();
        return direction.isDone(bytes) ? Futures.join(bytes) : null;
    }

    /** Returns the oldest chunk, for the caller to finish. */
    Chunk removeFirst() {
        return open.removeFirst().chunk();
    }
}
