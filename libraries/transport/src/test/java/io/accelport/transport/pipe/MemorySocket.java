package io.accelport.transport.pipe;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A socket whose peer has sent some pieces and closed, and reads nothing. */
final class MemorySocket implements SocketWire {
    private final Deque<ByteBuffer> pieces;

    MemorySocket(ByteBuffer... pieces) {
        this.pieces = new ArrayDeque<>(List.of(pieces));
    }

    @Override
    public synchronized int read(ByteBuffer target) {
        pieces.removeIf(piece -> !piece.hasRemaining());
        ByteBuffer first = pieces.peek();
        if (first == null) {
            return -1;
        }
        int size = Math.min(first.remaining(), target.remaining());
        target.put(first.slice(first.position(), size));
        first.position(first.position() + size);
        return size;
    }

    @Override
    public int write(ByteBuffer source) {
        int size = source.remaining();
        source.position(source.limit());
        return size;
    }

    @Override
    public void awaitReadable() {}

    @Override
    public void awaitWritable() {}

    @Override
    public CompletableFuture<?> opened() {
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public void wakeWith(Runnable reader, Runnable writer) {}

    @Override
    public boolean isWithinMachine() {
        return false;
    }

    @Override
    public void endOutput() {}

    @Override
    public CompletableFuture<?> close() {
        return opened();
    }
}
