package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.TransportException.Reason;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipes that end at the worst moment. */
class EndingTest {
    private static final Message SHORT = Message.builder("short").build();
    private static final Duration LONG = Duration.ofSeconds(20);

    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService alarms = Executors.newSingleThreadScheduledExecutor();

    private Pipe pipeOn(ScriptedSocket socket, boolean accepted) {
        Connection connection = new Connection(
                socket,
                new PipeOptions().freeze(left.port, Runnable::run),
                Runnable::run,
                alarms,
                UnixDomainSocketAddress.of("nobody"),
                accepted);
        connection.start();
        return left.own(connection.established.join());
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 9, (1 << 20) + 9})
    void aSendFailsWithThePeersCloseOnlyIfAByteIsLeft(int tensorBytes) {
        Message message = tensorBytes < 0 ? SHORT : messageOf(left.tensor("sim:0", randomBytes(tensorBytes)));
        ScriptedSocket roomy = new ScriptedSocket(Long.MAX_VALUE);
        pipeOn(roomy, false).send(message).join();
        roomy.endInput();

        Pipe whole = pipeOn(new ScriptedSocket(roomy.taken), false);
        CompletableFuture<?> delivered = whole.send(message);
        CompletableFuture<?> behind = whole.send(SHORT);
        CompletableFuture<?> cut =
                pipeOn(new ScriptedSocket(roomy.taken - 1), false).send(message);

        delivered.join();
        assertFails(failureOf(behind), Reason.CLOSED, "closed the pipe");
        assertFails(failureOf(cut), Reason.CLOSED, "closed the pipe");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResetUnderTlsFailsAFlushOnlyIfBytesWereUnsent(boolean unsent) throws Exception {
        EmbeddedChannel channel = new EmbeddedChannel();
        SSLEngine engine = SSLContext.getDefault().createSSLEngine();
        engine.setUseClientMode(true);
        TlsSocket socket = new TlsSocket(channel, new SslHandler(engine));
        if (unsent) {
            socket.write(ByteBuffer.allocate(1));
            channel.runPendingTasks();
        }

        channel.pipeline().fireExceptionCaught(new IOException("reset"));
        channel.finishAndReleaseAll();

        if (unsent) {
            assertThatThrownBy(socket::isFlushed).hasMessageContaining("reset");
        } else {
            assertThat(socket.isFlushed()).isTrue();
        }
    }

    /** The answer would reset a closed socket, which then drops what it has not sent. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aListenersEndStaysOpenForTheAnswerToItsOfferOfARing() {
        alarms.shutdownNow();
        ScriptedSocket socket =
                new ScriptedSocket(Long.MAX_VALUE, RawFrame.hello(1, 0, 0).frame(3));
        Pipe pipe = pipeOn(socket, true);
        CompletableFuture<?> sent =
                pipe.send(Message.builder("").payload(new byte[200_000]).build());
        sent.join();

        Thread.currentThread().interrupt();
        pipe.close();
        assertThat(Thread.interrupted()).isTrue();
        boolean closedAtOnce = socket.closed;
        socket.endInput();

        assertThat(closedAtOnce).isFalse();
        assertThat(socket.closed).isTrue();
    }

    /** The end of the socket is behind a message that the client has not asked for. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aSendIntoAFullRingNoticesThatThePeerHasGoneAndWhatThePeerSentIsStillReceived() {
        Link link = Link.between(left, right);
        link.client().send(SHORT).join();
        link.server().send(SHORT).join();
        Node.await(link.client()::usesRing);
        CompletableFuture<?> stuck = link.client().send(messageOf(left.tensor("host:0", new byte[3 << 20])));

        link.server().close();

        assertThat(stuck.handle((unused, failure) -> failure))
                .succeedsWithin(LONG)
                .isNotNull();
        assertFails(failureOf(stuck), Reason.CLOSED, "closed the pipe");
        assertThat(link.client().receive().join().type()).isEqualTo("short");
    }

    @Test
    void closingAccelportEndsTheConnectsThatAFullBacklogHoldsUp() throws IOException {
        ServerSocketChannel server = right.own(ServerSocketChannel.open())
                .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
        InetSocketAddress address = (InetSocketAddress) server.getLocalAddress();
        Pipes pipes = left.pipes(o -> o.stallTimeout(Duration.ofMinutes(5)));
        List<CompletableFuture<Pipe>> connects =
                Stream.generate(() -> pipes.connect(address)).limit(12).toList();
        CompletableFuture.anyOf(connects.toArray(CompletableFuture<?>[]::new)).join();

        left.port.close();

        connects.forEach(
                connect -> assertThat(connect.handle((pipe, failure) -> true)).succeedsWithin(LONG));
    }

    /** Its peer closes on getting a number of bytes, and the reader learns of that before the write returns. */
    private static final class ScriptedSocket implements SocketWire {
        volatile long taken;
        volatile boolean closed;
        private final long most;
        private final ByteBuffer input;
        private volatile boolean ended;
        private volatile Runnable reader = () -> {};

        ScriptedSocket(long most, byte... input) {
            this.most = most;
            this.input = ByteBuffer.wrap(input);
        }

        void endInput() {
            ended = true;
            reader.run();
        }

        @Override
        public int read(ByteBuffer target) {
            int size = input.remaining();
            target.put(input);
            return size == 0 && ended ? -1 : size;
        }

        @Override
        public int write(ByteBuffer source) {
            long before = taken;
            int size = (int) Math.min(source.remaining(), most - before);
            source.position(source.position() + size);
            taken = before + size;
            if (taken == most) {
                endInput();
            }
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
        public void wakeWith(Runnable reader, Runnable writer) {
            this.reader = reader;
        }

        @Override
        public boolean isWithinMachine() {
            return true;
        }

        @Override
        public void endOutput() {}

        @Override
        public CompletableFuture<?> close() {
            closed = true;
            return opened();
        }
    }
}
