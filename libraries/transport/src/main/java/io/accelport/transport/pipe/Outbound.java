package io.accelport.transport.pipe;

import io.accelport.spi.internal.LimitedExecutor;
import io.accelport.transport.Chunk;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Futures;
import io.accelport.transport.internal.wire.Serialized;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes a connection's frames, one piece at a time: the socket's pace is what holds the device back. */
final class Outbound extends Direction {
    private final Channel channel;
    private final Deque<Send> queue = new ArrayDeque<>();
    private final Deque<Frames.Kind> signals = new ArrayDeque<>();
    private State state = State.IDLE;
    private boolean writing;
    private @Nullable ChunkWindow<Serialized> window;
    private CompletableFuture<?> written = CompletableFuture.completedFuture(true);

    private enum State {
        IDLE,
        AWAITING_DEVICE,
        BEFORE_CHUNK,
        AFTER_CHUNK,
        AWAITING_ANSWER,
        CONFIRMING
    }

    private record Send(Serialized message, Promise<@Nullable Void> sent) {}

    Outbound(Connection connection, Channel channel, LimitedExecutor worker) {
        super(connection, worker);
        this.channel = channel;
    }

    void send(Serialized message, Promise<@Nullable Void> sent) {
        RuntimeException failure = failure();
        if (failure != null) {
            abandon(new Send(message, sent), failure);
        } else {
            queue.add(new Send(message, sent));
            run();
        }
    }

    /** Sends a frame with no body, ahead of any message that has not started. */
    void signal(Frames.Kind kind) {
        signals.add(kind);
        run();
    }

    boolean isInsideFrame() {
        return state == State.BEFORE_CHUNK || state == State.AFTER_CHUNK;
    }

    boolean awaitsAnswer() {
        return state == State.AWAITING_ANSWER;
    }

    void answered(boolean taken) {
        if (!awaitsAnswer()) {
            throw Frames.corrupt("The peer answered an offer of shared memory that was never made.");
        }
        if (taken) {
            signals.add(Frames.Kind.CONFIRMED);
            state = State.CONFIRMING;
        } else {
            connection.stopSharing();
            Send offer = queue.removeFirst();
            queue.addFirst(new Send(offer.message().staged(), offer.sent()));
            worker.execute(offer.message()::close);
            state = State.IDLE;
        }
        run();
    }

    @Override
    boolean step() {
        if (writing) {
            return false;
        }
        if (!signals.isEmpty() && !isInsideFrame()) {
            write(Frames.signal(signals.removeFirst()));
            return true;
        }
        return switch (state) {
            case IDLE -> !queue.isEmpty() && start(queue.getFirst().message());
            case AWAITING_DEVICE -> writeDescriptor();
            case BEFORE_CHUNK, AFTER_CHUNK -> writeChunk();
            case AWAITING_ANSWER -> false;
            case CONFIRMING -> finish();
        };
    }

    private boolean start(Serialized message) {
        window = message.chunkCount() > 0 || message.isOffer()
                ? new ChunkWindow<>(this, () -> message, message.chunkCount())
                : null;
        if (window != null && message.isOffer()) {
            written = window.start(offer -> offer.written().thenApply(unused -> true));
        }
        state = State.AWAITING_DEVICE;
        return true;
    }

    /** The peer starts its stall timer at the first byte, so that waits until the device has caught up. */
    private boolean writeDescriptor() {
        if (!isDone(written) || (window != null && !window.isEmpty() && window.first() == null)) {
            return false;
        }
        Futures.join(written);
        state = State.BEFORE_CHUNK;
        write(queue.getFirst().message().descriptor());
        return true;
    }

    private boolean writeChunk() {
        if (window != null && state == State.AFTER_CHUNK) {
            window.advance(Chunk::close);
            state = State.BEFORE_CHUNK;
        }
        if (window == null || window.isEmpty()) {
            return queue.getFirst().message().isOffer() ? awaitAnswer() : finish();
        }
        ChunkWindow.Open chunk = window.first();
        if (chunk == null) {
            return false;
        }
        state = State.AFTER_CHUNK;
        ByteBuf checksum = channel.alloc().ioBuffer(Frames.CHECKSUM_BYTES).writeIntLE(Frames.checksum(chunk.bytes()));
        channel.write(checksum).addListener(done -> {});
        write(Unpooled.wrappedBuffer(chunk.bytes()));
        return true;
    }

    private boolean awaitAnswer() {
        state = State.AWAITING_ANSWER;
        connection.later(connection::readOn);
        return true;
    }

    private boolean finish() {
        Send send = queue.removeFirst();
        state = State.IDLE;
        window = null;
        release(send, () -> send.sent().succeed(null));
        return true;
    }

    private void write(ByteBuffer onHeap) {
        write(channel.alloc().ioBuffer(onHeap.remaining()).writeBytes(onHeap));
    }

    private void write(ByteBuf bytes) {
        writing = true;
        channel.writeAndFlush(bytes).addListener(done -> {
            if (done.isSuccess()) {
                writing = false;
                run();
            } else {
                connection.broke(done.cause());
            }
        });
    }

    @Override
    void stepFailed(RuntimeException cause) {
        connection.abort(cause);
    }

    @Override
    void release(RuntimeException cause) {
        List<Send> unsent = List.copyOf(queue);
        queue.clear();
        unsent.forEach(send -> abandon(send, cause));
        worker.execute(() -> released.complete(true));
    }

    private void abandon(Send send, RuntimeException cause) {
        release(send, () -> send.sent().fail(cause));
    }

    private void release(Send send, Runnable then) {
        if (!send.message().hasTensors()) {
            then.run();
            return;
        }
        worker.execute(() -> {
            try {
                send.message().close();
            } finally {
                then.run();
            }
        });
    }
}
