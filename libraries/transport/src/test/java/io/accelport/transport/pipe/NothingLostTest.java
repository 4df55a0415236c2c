package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.codec.MessageCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Receives that are given up, and the ways in which a pipe ends. */
class NothingLostTest {
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Message SHORT = Message.builder("short").build();

    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    private Link link(boolean ring) {
        return Link.between(left, o -> o.ring(ring), right, o -> {});
    }

    @ParameterizedTest
    @ValueSource(strings = {"timed out and closed", "cancelled and stuck", "only closed"})
    void aMessageThatIsHalfReadSurvivesItsReceiveAndThatReceivesStream(String fate) throws IOException {
        byte[] data = randomBytes(14 << 20);
        ByteBuffer frame = ByteBuffer.wrap(RawFrame.withTensor("sim", data));
        Listener listener = right.pipes(o -> o.stallTimeout(LONG)).listen(0);
        SocketChannel peer = left.own(SocketChannel.open(listener.address()));
        Pipe pipe = listener.accept().join();
        DeviceStream stream = right.stream("sim:0");
        CompletableFuture<Message> first = pipe.receive(stream);
        peer.write(frame.limit(1_500_000));
        Node.await(() -> right.sim.calls(Call.UPLOAD) > 0);

        if (fate.contains("stuck")) {
            right.sim.pause(0, stream.nativeHandle());
            stream.fill(right.own(stream.allocate(1)), (byte) 0);
            first.cancel(false);
        } else if (fate.contains("timed out")) {
            assertThat(failureOf(first.orTimeout(1, TimeUnit.MILLISECONDS))).isInstanceOf(TimeoutException.class);
        }
        stream.close();
        CompletableFuture<Message> next = pipe.receive();
        peer.write(frame.limit(frame.capacity()));

        assertThat(Arrays.mismatch(bytesOf(right.own(next.join()).tensors().get(0)), data))
                .isEqualTo(-1);
        assertThat(first).isCompletedExceptionally();
    }

    @Test
    void aMessageLandsOnADeviceThatRunsItsWorkOnlyWhenThatIsWaitedFor() throws Exception {
        try (Node lagging = new Node(Simulator.builder().lagging(true).build())) {
            Link link = Link.between(left, lagging);
            link.client().send(messageOf(left.tensor("sim:0", randomBytes(9)))).join();

            assertThat(bytesOf(lagging.own(link.server().receive().join())
                            .tensors()
                            .get(0)))
                    .isEqualTo(randomBytes(9));
        }
    }

    @Test
    void aReceiveWithABadStreamFailsAlone() {
        Link link = link(true);
        link.client().send(messageOf(left.tensor("sim:0", randomBytes(9)))).join();
        DeviceStream closed = right.stream("sim:0");
        closed.close();

        assertThat(failureOf(link.server().receive(closed)))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("has been closed");
        assertThatThrownBy(() -> link.server().receive(right.stream("sim:0"), right.stream("sim:0")))
                .hasMessageContaining("has two");
        assertThat(bytesOf(right.own(link.server().receive().join()).tensors().get(0)))
                .isEqualTo(randomBytes(9));
    }

    @Test
    void aReceivedTensorBelongsToTheGivenStreamSoOtherStreamsComeAfterItsWork() {
        Link link = link(true);
        link.client().send(messageOf(left.tensor("sim:0", new byte[9]))).join();
        DeviceStream stream = right.stream("sim:0");
        DeviceSlice got =
                right.own(link.server().receive(stream).join()).tensors().get(0).data();
        right.sim.pause(0, stream.nativeHandle());
        stream.fill(got, (byte) 5);

        DeviceStream other = right.stream("sim:0");
        DeviceBuffer copy = right.own(other.allocate(9));
        other.copy(got, copy);
        right.sim.resumeAll();

        assertThat(bytesOf(Tensor.ofBytes(copy))).containsOnly(5);
        got.buffer().close();
        copy.close();
        assertThat(right.allocatedBytes("sim:0")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void receivesThatRaceWithTheirCancellationLoseAndRepeatNothing(boolean ring) {
        Link link = link(ring);
        Tensor tensor = left.tensor("sim:0", randomBytes(9));
        Random random = new Random(4);
        for (long id = 0; id < 600; id++) {
            Message.Builder message = Message.builder("m").id(id);
            CompletableFuture<Message> doubtful = link.server().receive();
            CompletableFuture<?> sent = link.client().send((id % 2 == 0 ? message : message.tensor(tensor)).build());
            LockSupport.parkNanos(random.nextInt(100_000));
            try (Message got = (doubtful.cancel(false) ? link.server().receive() : doubtful).join()) {
                assertThat(got.id()).isEqualTo(id);
            }
            sent.join();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGracefulCloseEndsOnlyOnceThePeerHasReceivedEverything(boolean ring) {
        Link link = link(ring);
        List<CompletableFuture<?>> sends = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            sends.add(link.server().send(SHORT));
        }
        sends.add(link.client().send(messageOf(left.tensor("sim:0", randomBytes(9 << 20)))));
        sends.add(link.client().send(SHORT));
        CompletableFuture<?> closed = link.client().closeGracefully(LONG);
        CompletableFuture<?> late = link.client().send(SHORT);

        link.server().receive().join().close();
        assertThat(closed.copy()).failsWithin(Duration.ofMillis(100));
        link.server().receive().join();

        closed.join();
        sends.forEach(CompletableFuture::join);
        assertFails(failureOf(late), Reason.CLOSED, "clos");
        assertFails(failureOf(link.server().receive()), Reason.CLOSED, "closed the pipe");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aPeerThatClosesFirstStillSaysHowMuchItReceived(int received) {
        Link link = link(true);
        link.client().send(SHORT).join();
        link.client().send(SHORT).join();
        for (int i = 0; i < received; i++) {
            link.server().receive().join();
        }
        link.server().close();

        CompletableFuture<?> closed = link.client().closeGracefully(LONG);
        if (received == 2) {
            closed.join();
        } else {
            assertFails(failureOf(closed), Reason.CLOSED, "after receiving 1 of 2 messages");
        }
    }

    @Test
    void aGracefulCloseTimesOutOnAPeerThatDoesNotReceive() {
        Link link = link(true);
        link.client().send(SHORT).join();

        assertFails(failureOf(link.client().closeGracefully(Duration.ofMillis(50))), Reason.TIMEOUT, "50 ms");
        assertThat(link.server().receive().join().type()).isEqualTo("short");
    }

    @Test
    void closingAccelportEndsWhatWaitsOnItsPipesAndLeaksNothing() throws IOException {
        Listener listener = right.pipes(o -> {}).listen(0);
        Link link = Link.to(listener, left.pipes(o -> {}));
        CompletableFuture<?> received = link.server().receive();
        CompletableFuture<?> accepted = listener.accept();
        java.nio.channels.Pipe silent = java.nio.channels.Pipe.open();
        left.own(silent.sink());
        CompletableFuture<Throwable> read = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> MessageCodec.of(right.port).read(silent.source())),
                task -> new Thread(task).start());

        right.port.close();

        assertThat(failureOf(received))
                .isInstanceOf(BackendGoneException.class)
                .hasMessageContaining("Accelport was closed");
        assertFails(failureOf(accepted), Reason.CLOSED, "listener");
        assertThat(read.join()).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void anInterruptEndsAWaitForAMessageAndACloseThatADriverHoldsUp() {
        Link link = link(true);
        CompletableFuture<Boolean> blocked = new CompletableFuture<>();
        CompletableFuture<Boolean> unblock = new CompletableFuture<>();
        right.sim.beforeNext(Call.ALLOCATE, () -> {
            blocked.complete(true);
            unblock.join();
        });
        link.client().send(messageOf(left.tensor("sim:0", randomBytes(5)))).join();
        CompletableFuture<Message> received = link.server().receive();
        blocked.join();

        Thread.currentThread().interrupt();
        assertThatThrownBy(received::get).isInstanceOf(InterruptedException.class);
        Thread.currentThread().interrupt();
        link.server().close();
        assertThat(Thread.interrupted()).isTrue();

        unblock.complete(true);
        assertFails(failureOf(received), Reason.CLOSED, "has been closed");
    }

    @Test
    void anInterruptEndsACodecThatWaitsForItsDevice() {
        Tensor tensor = left.tensor("sim:0", randomBytes(5));
        left.sim.pause(0, Simulator.DEFAULT_STREAM);
        tensor.device().defaultStream().fill(tensor.data(), (byte) 1);

        Thread.currentThread().interrupt();
        Throwable failure = catchThrowable(() -> MessageCodec.of(left.port).write(messageOf(tensor), new Sink()));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(failure).isInstanceOf(ClosedByInterruptException.class);
    }

    /** A channel that does not notice an interrupt itself. */
    private static final class Sink implements WritableByteChannel {
        @Override
        public int write(ByteBuffer bytes) {
            int size = bytes.remaining();
            bytes.position(bytes.limit());
            return size;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
