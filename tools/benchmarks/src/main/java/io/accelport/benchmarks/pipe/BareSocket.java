package io.accelport.benchmarks.pipe;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A blocking channel and direct buffers, with no framing or checksum. */
final class BareSocket {
    private final SocketChannel channel;
    private final ByteBuffer request;
    private final ByteBuffer reply = ByteBuffer.allocateDirect(Way.SHORT_BYTES);

    /** Sets the options that a pipe sets. */
    BareSocket(SocketChannel channel, Way way) throws IOException {
        this.channel = way.isUnix
                ? channel.setOption(StandardSocketOptions.SO_SNDBUF, 1 << 20)
                : channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        request = ByteBuffer.allocateDirect(way.isLarge ? Way.TENSOR_BYTES : Way.SHORT_BYTES);
    }

    void ask() {
        write(request);
        read(reply);
    }

    void answer() {
        read(request);
        write(reply);
    }

    private void write(ByteBuffer buffer) {
        try {
            for (buffer.clear(); buffer.hasRemaining(); ) {
                channel.write(buffer);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(ByteBuffer buffer) {
        try {
            for (buffer.clear(); buffer.hasRemaining(); ) {
                if (channel.read(buffer) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
