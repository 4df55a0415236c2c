package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static io.accelport.transport.RawFrame.UINT8;
import static io.accelport.transport.RawFrame.describing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.DeviceType;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadPeerTest {
    private static final byte[] GOOD = RawFrame.withTensor("sim", randomBytes(2_500_000));

    @AutoClose
    private final Node client = new Node();

    @AutoClose
    private final Node server = new Node(Simulator.builder().capacity(64 << 20).build());

    private final Listener listener = server.pipes(o -> {}).listen(0);
    private final Pipes clients = client.pipes(o -> {});

    @AfterEach
    void nothingLeakedAndTheListenerServesOthers() {
        assertThat(server.port.openHandles()).isEmpty();
        Link link = Link.to(listener, clients);
        link.client().send(messageOf(client.tensor("sim:0", randomBytes(99)))).join();
        try (Message got = link.server().receive().join()) {
            assertThat(bytesOf(got.tensors().get(0))).isEqualTo(randomBytes(99));
        }
    }

    private record RawPeer(SocketChannel socket, CompletableFuture<Message> received) {}

    private RawPeer send(Listener target, byte[] bytes) throws IOException {
        SocketChannel socket = client.own(SocketChannel.open(target.address()));
        CompletableFuture<Message> received = target.accept().join().receive();
        socket.write(ByteBuffer.wrap(bytes));
        return new RawPeer(socket, received);
    }

    private static RawFrame start() {
        return new RawFrame().text("t").int64(0);
    }

    private static byte[] oneView(int storage, long offset, int type, long extent, long stride) {
        return RawFrame.storages(8)
                .int32(1)
                .view(storage, offset, type, extent, stride)
                .int32(0)
                .frame(8);
    }

    static Stream<Arguments> badDescriptors() {
        return Stream.of(
                arguments(
                        Reason.CORRUPT,
                        "not an Accelport frame",
                        "these are just some words".getBytes(StandardCharsets.UTF_8)),
                arguments(Reason.UNSUPPORTED, "wire version 2", RawFrame.header(2, 1, 0)),
                arguments(Reason.UNSUPPORTED, "unknown kind 99", RawFrame.header(1, 99, 0)),
                arguments(Reason.TOO_LARGE, "limit of 16.00 MiB", RawFrame.header(1, 1, (16 << 20) + 1)),
                arguments(Reason.TOO_LARGE, "4294967295 bytes", RawFrame.header(1, 1, -1)),
                arguments(Reason.TOO_LARGE, "limit of 4.00 KiB", RawFrame.header(1, 2, 5000)),
                arguments(
                        Reason.TOO_LARGE,
                        "4097 tensors",
                        start().int32(0).int32(4097).frame(1)),
                arguments(
                        Reason.TOO_LARGE,
                        "entries of metadata",
                        start().int32(-1).frame(1)),
                arguments(Reason.TOO_LARGE, "33 dimensions", describing("sim", 0, UINT8, new long[33])),
                arguments(Reason.TOO_LARGE, "64.00 GiB", describing("sim", 0, UINT8, (64L << 30) + 1)),
                arguments(Reason.TOO_LARGE, "too large", describing("sim", 0, UINT8, 1L << 32, 1L << 32)),
                arguments(Reason.TOO_LARGE, "negative", describing("sim", 0, UINT8, -1, -1)),
                arguments(
                        Reason.CORRUPT,
                        "longer than",
                        new RawFrame().int32(Integer.MAX_VALUE).frame(1)),
                arguments(Reason.CORRUPT, "ends inside", start().frame(1)),
                arguments(
                        Reason.CORRUPT,
                        "not UTF-8",
                        new RawFrame().int32(4).int32(-1).frame(1)),
                arguments(Reason.CORRUPT, "not a type", describing("Sim\n", 0, UINT8, 1)),
                arguments(Reason.CORRUPT, "never made", RawFrame.frame(5, new byte[0])),
                arguments(Reason.CORRUPT, "never taken", RawFrame.frame(7, new byte[0])),
                arguments(Reason.CORRUPT, "hello is malformed", RawFrame.frame(3, new byte[31])),
                arguments(Reason.CORRUPT, "ring that was never made", RawFrame.frame(10, new byte[0])),
                arguments(Reason.CORRUPT, "ring that was never made", RawFrame.frame(11, new byte[0])),
                arguments(Reason.CORRUPT, "receipt is malformed", RawFrame.frame(13, new byte[7])),
                arguments(Reason.CORRUPT, "outside its storage", oneView(0, 4, RawFrame.INT32, 2, -1)),
                arguments(Reason.CORRUPT, "outside its storage", oneView(0, -4, RawFrame.INT32, 1, 1)),
                arguments(Reason.CORRUPT, "outside its storage", oneView(0, Long.MAX_VALUE, UINT8, 2, 1)),
                arguments(Reason.TOO_LARGE, "too large", oneView(0, 0, UINT8, 2, Long.MIN_VALUE)),
                arguments(Reason.CORRUPT, "not aligned", oneView(0, 1, RawFrame.INT32, 1, 1)),
                arguments(Reason.CORRUPT, "not there", oneView(1, 0, UINT8, 1, 1)),
                arguments(
                        Reason.CORRUPT,
                        "belongs to no tensor",
                        RawFrame.storages(8).int32(0).int32(0).frame(8)),
                arguments(
                        Reason.UNSUPPORTED,
                        "sparse format 3",
                        RawFrame.storages(8).int32(0).int32(1).int32(3).frame(8)),
                arguments(Reason.UNSUPPORTED, "element type 13", describing("sim", 0, 13, 1)),
                arguments(Reason.UNKNOWN_DEVICE, "never_seen:0", describing("never_seen", 0, UINT8, 1)),
                arguments(Reason.UNKNOWN_DEVICE, "has 1 device", describing("sim", 5, UINT8, 1)));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("badDescriptors")
    void aBadDescriptorIsRefusedBeforeAnythingIsAllocated(Reason reason, String words, byte[] frame)
            throws IOException {
        assertFails(failureOf(send(listener, frame).received()), reason, words);
        assertThat(server.sim.calls(Call.ALLOCATE)).isZero();
        assertThat(DeviceType.find("never_seen")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 30, 70, 1_500_000, 2_500_000})
    void aCorruptByteIsDetected(int position) throws IOException {
        byte[] frame = GOOD.clone();
        frame[position] ^= 0x10;

        assertFails(failureOf(send(listener, frame).received()), Reason.CORRUPT, "checksum");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30, 70, 1_500_000})
    void aFrameThatEndsEarlyIsTruncated(int length) throws IOException {
        RawPeer peer = send(listener, Arrays.copyOf(GOOD, length));
        peer.socket().close();

        assertFails(failureOf(peer.received()), Reason.TRUNCATED, "in the middle");
    }

    @Test
    void aConnectionResetInTheMiddleOfATensorIsReported() throws IOException {
        RawPeer peer = send(listener, Arrays.copyOf(GOOD, 1_500_000));
        Node.await(() -> server.sim.calls(Call.UPLOAD) > 0);
        peer.socket().setOption(StandardSocketOptions.SO_LINGER, 0).close();

        assertFails(failureOf(peer.received()), Reason.TRUNCATED, "reset");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30, 20_000})
    void aSenderThatStallsIsDropped(int length) throws IOException {
        Listener impatient =
                server.pipes(o -> o.stallTimeout(Duration.ofMillis(100))).listen(0);

        assertFails(failureOf(send(impatient, Arrays.copyOf(GOOD, length)).received()), Reason.TIMEOUT, "100 ms");
    }

    @Test
    void aFrameThatComesAByteAtATimeIsRead() throws IOException {
        RawPeer peer = send(listener, new byte[0]);
        peer.socket().setOption(StandardSocketOptions.TCP_NODELAY, true);
        for (byte one : RawFrame.withTensor("sim", randomBytes(50))) {
            peer.socket().write(ByteBuffer.wrap(new byte[] {one}));
        }

        try (Message got = peer.received().join()) {
            assertThat(bytesOf(got.tensors().get(0))).isEqualTo(randomBytes(50));
        }
    }

    @Test
    void aReceiverOutOfMemoryTellsTheSender() {
        Link link = Link.to(listener, clients);
        try (Message large = messageOf(Tensor.ofBytes(client.stream("sim:0").allocate(900 << 20)))) {
            CompletableFuture<?> sent = link.client().send(large);

            assertThat(failureOf(link.server().receive())).isInstanceOf(OutOfDeviceMemoryException.class);
            assertFails(failureOf(sent), Reason.REFUSED, "out of memory");
        }
    }

    @Test
    void aPeersReasonCannotDriveTheTerminal() throws IOException {
        RawPeer peer = send(listener, RawFrame.frame(2, "no\u001b[2J\nroom".getBytes(StandardCharsets.UTF_8)));

        assertFails(failureOf(peer.received()), Reason.REFUSED, "no [2J room");
    }

    @ParameterizedTest
    @EnumSource(names = {"ALLOCATE_PINNED", "UPLOAD"})
    void aDriverFailureAtTheReceiverFailsItsReceive(Call call) throws IOException {
        server.sim.failNext(call);

        assertThat(failureOf(send(listener, RawFrame.withTensor("sim", randomBytes(9)))
                        .received()))
                .isInstanceOf(DriverException.class)
                .hasMessageContaining("injected");
    }

    @Test
    void aDriverFailureAtTheSenderFailsBothSides() {
        Link link = Link.to(listener, clients);
        client.sim.failNth(Call.DOWNLOAD, 6);
        CompletableFuture<Message> received = link.server().receive();

        assertThat(failureOf(link.client().send(messageOf(client.tensor("sim:0", new byte[8 << 20])))))
                .hasMessageContaining("injected");
        assertFails(failureOf(received), Reason.TRUNCATED, "in the middle");
    }
}
