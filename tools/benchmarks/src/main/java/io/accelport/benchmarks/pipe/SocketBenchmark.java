package io.accelport.benchmarks.pipe;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Blocking channels and direct buffers, with no framing: a request of a known size, and a short reply. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class SocketBenchmark {
    @Param
    public Loopback socket;

    @Param("64")
    public int bytes;

    private final ByteBuffer reply = ByteBuffer.allocateDirect(PipeComparison.SHORT_BYTES);
    private ByteBuffer request;
    private SocketChannel near;

    @Setup
    public void connect() throws IOException {
        request = ByteBuffer.allocateDirect(bytes);
        try (ServerSocketChannel server = socket == Loopback.TCP
                ? ServerSocketChannel.open()
                : ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(socket.freeAddress());
            near = tune(SocketChannel.open(server.getLocalAddress()));
            SocketChannel far = tune(server.accept());
            new Thread(() -> answer(far)).start();
        }
    }

    @Benchmark
    public void exchange() throws IOException {
        write(near, request);
        if (!read(near, reply)) {
            throw new EOFException();
        }
    }

    @TearDown
    public void close() throws IOException {
        near.close();
    }

    private void answer(SocketChannel far) {
        ByteBuffer received = ByteBuffer.allocateDirect(bytes);
        ByteBuffer answer = ByteBuffer.allocateDirect(PipeComparison.SHORT_BYTES);
        try (far) {
            while (read(far, received)) {
                write(far, answer);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets what a pipe sets. */
    private SocketChannel tune(SocketChannel channel) throws IOException {
        return socket == Loopback.TCP
                ? channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                : channel.setOption(StandardSocketOptions.SO_SNDBUF, 1 << 20);
    }

    private static void write(SocketChannel channel, ByteBuffer buffer) throws IOException {
        buffer.clear();
        while (buffer.hasRemaining()) {
            channel.write(buffer);
        }
    }

    private static boolean read(SocketChannel channel, ByteBuffer buffer) throws IOException {
        buffer.clear();
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                return false;
            }
        }
        return true;
    }
}
