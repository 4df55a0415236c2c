package io.accelport.transport.codec;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Registration;
import io.accelport.transport.Chunk;
import io.accelport.transport.ChunkedMessage;
import io.accelport.transport.IncomingMessage;
import io.accelport.transport.OutgoingMessage;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Futures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Carries a frame over a channel that blocks. The device works one chunk ahead of it. */
final class BlockingChannels {
    private BlockingChannels() {}

    static void write(OutgoingMessage message, WritableByteChannel channel) throws IOException {
        writeAll(message.descriptor(), channel);
        forEachChunk(message, channel, Chunk::close, (chunk, bytes) -> {
            ByteBuffer checksum = ByteBuffer.allocate(Frames.CHECKSUM_BYTES).order(Frames.ORDER);
            writeAll(checksum.putInt(0, Frames.checksum(bytes)), channel);
            writeAll(bytes, channel);
        });
    }

    static void read(ReadableByteChannel channel, IncomingMessage message) throws IOException {
        forEachChunk(message, channel, Chunk::land, (chunk, bytes) -> {
            int checksum = read(channel, Frames.CHECKSUM_BYTES).getInt();
            if (checksum != Frames.checksum(fill(bytes, channel))) {
                throw Frames.corruptChunk(chunk);
            }
        });
    }

    static ByteBuffer readHeader(ReadableByteChannel channel) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(Frames.HEADER_BYTES);
        if (channel.read(header) < 0) {
            throw new TransportException(Reason.CLOSED, "The channel has no more messages.");
        }
        return fill(header, channel);
    }

    static ByteBuffer read(ReadableByteChannel channel, int bytes) throws IOException {
        return fill(ByteBuffer.allocate(bytes).order(Frames.ORDER), channel);
    }

    /** Closing a channel is the only way to end a call that is blocked in it. */
    static Registration closeWith(Accelport port, Channel channel) {
        return port.onClose(() -> {
            try {
                channel.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** An interrupt has the effect that it has in the channel's own calls, since half a frame may have passed. */
    static <T> T await(CompletableFuture<T> device, Channel channel) throws IOException {
        try {
            return device.isDone() ? Futures.join(device) : device.get();
        } catch (ExecutionException e) {
            return Futures.join(device);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            channel.close();
            throw new ClosedByInterruptException();
        }
    }

    private interface Carrier {
        void carry(Chunk chunk, ByteBuffer bytes) throws IOException;
    }

    private static void forEachChunk(ChunkedMessage message, Channel channel, Consumer<Chunk> finish, Carrier carrier)
            throws IOException {
        ReentrantLock touching = new ReentrantLock();
        long left = message.chunkCount();
        Chunk next = left > 0 ? message.nextChunk() : null;
        while (next != null) {
            Chunk chunk = next;
            next = --left > 0 ? message.nextChunk() : null;
            chunk.onRevoke(() -> stop(channel, touching));
            ByteBuffer bytes = await(chunk.ready(), channel);
            touching.lock();
            try {
                if (!channel.isOpen()) {
                    throw new ClosedChannelException();
                }
                carrier.carry(chunk, bytes);
            } finally {
                touching.unlock();
            }
            finish.accept(chunk);
        }
    }

    // Taking the lock is only a way to wait for the thread that touches the memory.
    @SuppressWarnings("LockNotBeforeTry")
    private static void stop(Channel channel, ReentrantLock touching) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            touching.lock();
            touching.unlock();
        }
    }

    private static void writeAll(ByteBuffer bytes, WritableByteChannel channel) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    private static ByteBuffer fill(ByteBuffer bytes, ReadableByteChannel channel) throws IOException {
        while (bytes.hasRemaining()) {
            if (channel.read(bytes) < 0) {
                throw new TransportException(Reason.TRUNCATED, "The frame is truncated: its bytes end in the middle.");
            }
        }
        return bytes.flip();
    }
}
