package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.BackendGoneException;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipeTest {
    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    private static Message numbered(long id) {
        return Message.builder("n").id(id).build();
    }

    @ParameterizedTest
    @CsvSource({"sim:0,sim:1", "host:0,sim:0", "sim:1,host:0", "host:0,host:0"})
    void tensorsOfAwkwardSizesArriveInOrderOnTheMappedDevice(String from, String to) {
        Link link = Link.between(left, o -> {}, right, o -> o.receiveMap(DeviceMap.of(from, to)));
        int[] sizes = {0, 1, 16_383, 16_385, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, 14_000_003};
        List<CompletableFuture<?>> sends = new ArrayList<>();
        for (int size : sizes) {
            sends.add(link.client().send(messageOf(left.tensor(from, randomBytes(size)))));
        }

        for (int size : sizes) {
            Tensor got = right.own(link.server().receive().join()).tensors().get(0);
            assertThat(got.device()).hasToString(to);
            assertThat(ByteBuffer.wrap(bytesOf(got))).isEqualTo(ByteBuffer.wrap(randomBytes(size)));
        }
        sends.forEach(CompletableFuture::join);
    }

    @Test
    void manyPendingSendsAndReceivesMatchInOrderInBothDirections() {
        Link link = Link.between(left, right);
        List<CompletableFuture<Message>> there = new ArrayList<>();
        List<CompletableFuture<Message>> back = new ArrayList<>();
        List<CompletableFuture<?>> sends = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            sends.add(link.client().send(numbered(i)));
            sends.add(link.server().send(numbered(-i)));
            there.add(link.server().receive());
            back.add(link.client().receive());
        }

        for (int i = 0; i < 2000; i++) {
            assertThat(there.get(i).join().id()).isEqualTo(i);
            assertThat(back.get(i).join().id()).isEqualTo(-i);
        }
        sends.forEach(CompletableFuture::join);
    }

    @Test
    void aUnixSocketCarriesALargePayloadAndItsFileGoesWithTheListener(@TempDir Path folder) {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("s"));
        Listener listener = right.pipes(o -> {}).listen(address);
        Pipe client = left.pipes(o -> {}).connect(address).join();
        Pipe server = listener.accept().join();
        listener.close();

        CompletableFuture<Message> received = server.receive();
        client.send(Message.builder("big")
                        .payload(randomBytes(3_000_000))
                        .tensor(left.tensor("host:0", randomBytes(2_000_000)))
                        .build())
                .join();

        Message got = right.own(received.join());
        assertThat(got.payload()).isEqualTo(ByteBuffer.wrap(randomBytes(3_000_000)));
        assertThat(bytesOf(got.tensors().get(0))).isEqualTo(randomBytes(2_000_000));
        assertThat(address.getPath()).doesNotExist();
        assertFails(failureOf(listener.accept()), Reason.CLOSED, "listener");
    }

    @Test
    void aListenerBindsLoopbackAndSaysWhyItCannot() {
        Pipes pipes = left.pipes(o -> {});
        Listener listener = pipes.listen(0);
        InetSocketAddress address = (InetSocketAddress) listener.address();

        assertThat(address.getAddress().isLoopbackAddress()).isTrue();
        assertFails(catchThrowable(() -> pipes.listen(address)), Reason.CONNECTION, "Cannot listen", "in use");
    }

    @Test
    void connectingToNothingSaysSo(@TempDir Path folder) {
        assertFails(
                failureOf(left.pipes(o -> {}).connect(UnixDomainSocketAddress.of(folder.resolve("none")))),
                Reason.CONNECTION,
                "Cannot connect to",
                "none");
    }

    @Test
    void aPeerThatDoesNotReceiveHoldsBackTheSendersDevice() {
        Link link = Link.between(left, right);
        Tensor large = Tensor.ofBytes(left.own(left.stream("sim:0").allocate(96 << 20)));
        CompletableFuture<?> sent = link.client().send(messageOf(large));
        Node.await(() -> left.sim.calls(Call.DOWNLOAD) >= 4);
        for (int i = 0; i < 200; i++) {
            link.server().send(numbered(i)).join();
            link.client().receive().join();
        }

        assertThat(sent).isNotDone();
        assertThat(left.sim.calls(Call.DOWNLOAD)).isLessThan(48);
        assertThat(right.allocatedBytes("sim:0")).isZero();

        right.own(link.server().receive().join());
        sent.join();
        assertThat(left.sim.pinnedBytesHeld()).isLessThanOrEqualTo(8 << 20);
        assertThat(right.sim.pinnedBytesHeld()).isLessThanOrEqualTo(16 << 20);
    }

    @Test
    void aDriverCallThatBlocksHoldsUpNoOtherPipe() {
        Listener listener = right.pipes(o -> {}).listen(0);
        Pipes clients = left.pipes(o -> {});
        CompletableFuture<Boolean> blocked = new CompletableFuture<>();
        CompletableFuture<Boolean> unblock = new CompletableFuture<>();
        right.sim.beforeNext(Call.ALLOCATE, () -> {
            blocked.complete(true);
            unblock.join();
        });
        Link slow = Link.to(listener, clients);
        slow.client().send(messageOf(left.tensor("sim:0", randomBytes(5)))).join();
        CompletableFuture<Message> late = slow.server().receive();
        blocked.join();

        // More pipes than there are event loops, so some share the blocked one's.
        for (int i = 0; i < 8; i++) {
            Link other = Link.to(listener, clients);
            other.client()
                    .send(messageOf(left.tensor("host:0", randomBytes(5))))
                    .join();
            other.server().receive().join().close();
        }

        assertThat(late).isNotDone();
        unblock.complete(true);
        late.join().close();
    }

    @Test
    void aStageMayBlockOnThePipeThatCompletedIt() {
        Link link = Link.between(left, right);
        CompletableFuture<Long> second = link.server()
                .receive()
                .thenApply(first -> link.server().receive().join().id());

        link.client().send(numbered(1)).join();
        link.client().send(numbered(2)).join();

        assertThat(second.join()).isEqualTo(2);
    }

    @Test
    void aMessageGoesToTheNextReceiveIfItsOwnIsCancelledHalfWay() {
        Link link = Link.between(left, right);
        CompletableFuture<Message> cancelled = link.server().receive();
        right.sim.beforeNext(Call.ALLOCATE, () -> cancelled.cancel(false));

        link.client().send(messageOf(left.tensor("sim:0", randomBytes(5)))).join();

        assertThat(bytesOf(right.own(link.server().receive().join()).tensors().get(0)))
                .isEqualTo(randomBytes(5));
        assertThat(cancelled).isCancelled();
    }

    @Test
    void whatWasSentBeforeAPeerClosedIsStillReceived() {
        Link link = Link.between(left, right);
        for (int i = 0; i < 3; i++) {
            link.client().send(messageOf(left.tensor("sim:0", randomBytes(i)))).join();
        }
        link.client().close();

        for (int i = 0; i < 3; i++) {
            assertThat(bytesOf(
                            right.own(link.server().receive().join()).tensors().get(0)))
                    .isEqualTo(randomBytes(i));
        }
        assertFails(failureOf(link.server().receive()), Reason.CLOSED, "closed the pipe");
    }

    @Test
    void closingFailsWhatIsPendingAndGivesItsMemoryBack() {
        Pipes pipes = left.pipes(o -> {});
        Link link = Link.to(right.pipes(o -> {}).listen(0), pipes);
        Message large = messageOf(Tensor.ofBytes(left.stream("sim:0").allocate(96 << 20)));
        List<CompletableFuture<?>> pending = new ArrayList<>(List.of(
                link.client().send(large),
                link.client().send(large),
                link.client().receive()));
        large.close();

        pipes.close();
        link.client().close();

        assertThat(left.allocatedBytes("sim:0")).isZero();
        pending.add(link.client().send(numbered(1)));
        pending.add(link.client().receive());
        pending.forEach(future -> assertFails(failureOf(future), Reason.CLOSED, "has been closed"));
    }

    @Test
    void aSenderThatWaitsForItsStreamIsNoStall() {
        Link link = Link.between(left, o -> {}, right, o -> o.stallTimeout(Duration.ofSeconds(1)));
        Tensor slow = left.tensor("sim:1", randomBytes(5));
        left.sim.pause(1, Simulator.DEFAULT_STREAM);
        CompletableFuture<?> sent = link.client().send(messageOf(left.tensor("sim:0", randomBytes(5)), slow));
        CompletableFuture<Message> received = link.server().receive();

        assertThat(received.copy()).failsWithin(Duration.ofMillis(1500));
        left.sim.resumeAll();

        sent.join();
        received.join().close();
    }

    @Test
    void aBackendThatClosesStopsThePipeBeforeItsMemoryGoes() {
        Link link = Link.between(left, right);
        CompletableFuture<?> sent =
                link.client().send(messageOf(Tensor.ofBytes(left.stream("sim:0").allocate(96 << 20))));
        Node.await(() -> left.sim.calls(Call.DOWNLOAD) >= 4);

        left.port.close();

        assertThat(failureOf(sent)).isInstanceOf(BackendGoneException.class);
        assertThat(left.sim.pinnedBytesHeld()).isZero();
    }

    @Test
    void typesWhoseNamesOverlapCoexistAndSurviveTheWire() throws Exception {
        List<String> types = List.of("mlu", "npu", "cuda", "cudax");
        try (Node one = nodeWith(types.stream());
                Node other = nodeWith(types.stream().sorted())) {
            Link link = Link.between(one, other);
            for (String type : types) {
                link.client()
                        .send(messageOf(one.tensor(type + ":0", randomBytes(7))))
                        .join();
                try (Message got = link.server().receive().join()) {
                    assertThat(got.tensors().get(0).device()).isSameAs(other.device(type + ":0"));
                    assertThat(bytesOf(got.tensors().get(0))).isEqualTo(randomBytes(7));
                }
            }
        }
    }

    private static Node nodeWith(Stream<String> types) {
        return new Node(
                types.map(type -> Simulator.builder().type(type).build()).toArray(Simulator[]::new));
    }
}
