package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.ElementType;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class RingTest {
    private static final long NONCE = 0x1234;

    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    private static long mappedRings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(RingFile.PREFIX))
                .count();
    }

    private static long openRings() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(RingTest::isRing).count();
        }
    }

    private static boolean isRing(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().contains(RingFile.PREFIX);
        } catch (IOException closed) {
            return false;
        }
    }

    /** Two round trips, after which the handshake is over. */
    private void exchange(Link link) {
        for (int round = 0; round < 2; round++) {
            for (Link way : List.of(link, new Link(/* client= */ link.server(), /* server= */ link.client()))) {
                Node sender = way.equals(link) ? left : right;
                CompletableFuture<?> sent =
                        way.client().send(messageOf(sender.tensor("sim:0", randomBytes(2_500_001))));
                try (Message got = way.server().receive().join()) {
                    assertThat(Arrays.mismatch(bytesOf(got.tensors().get(0)), randomBytes(2_500_001)))
                            .isEqualTo(-1);
                }
                sent.join();
            }
        }
    }

    @Tag("jdk25")
    @Test
    void byDefaultBothDirectionsMoveToARingThatHasNoNameOrDescriptorAndGoesWithThePipe() throws IOException {
        long before = mappedRings();
        Link link = Link.between(left, right);
        exchange(link);

        assertThat(link.client().usesRing()).isTrue();
        assertThat(link.server().usesRing()).isTrue();
        assertThat(mappedRings()).isEqualTo(before + 2);
        assertThat(openRings()).isZero();
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> line.contains(RingFile.PREFIX))
                .allMatch(line -> line.endsWith("(deleted)"));

        link.client().close();
        link.server().close();
        assertThat(mappedRings()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eitherEndCanKeepThePipeOnItsSocket(boolean client) throws IOException {
        long before = mappedRings();
        Link link = Link.between(left, o -> o.ring(client), right, o -> o.ring(!client));
        exchange(link);

        assertThat(link.client().usesRing() || link.server().usesRing()).isFalse();
        assertThat(mappedRings()).isEqualTo(before);
    }

    @Test
    void pastItsLimitOfRingsAPipeUsesItsSocketAndAClosedPipeGivesItsRingBack() {
        Listener listener = right.pipes(o -> {}).listen(0);
        Pipes clients = left.pipes(o -> {});
        List<Link> links =
                Stream.generate(() -> Link.to(listener, clients)).limit(64).toList();
        links.forEach(link -> Node.await(link.server()::usesRing));

        Link surplus = Link.to(listener, clients);
        exchange(surplus);
        assertThat(surplus.client().usesRing()).isFalse();

        links.get(0).client().close();
        links.get(0).server().close();
        Node.await(Link.to(listener, clients).server()::usesRing);
    }

    /** The listener cannot ring, since its socket is in the middle of a message that the client has not asked for. */
    @Test
    void aRingFlowsWhileTheOtherDirectionIsStuckOnTheSocket() {
        Link link = Link.between(left, right);
        link.client().send(Message.builder("ahead of the change").build()).join();
        CompletableFuture<?> stuck = link.server().send(messageOf(right.tensor("host:0", new byte[32 << 20])));
        Node.await(() -> link.client().usesRing());
        assertThat(stuck.copy()).failsWithin(Duration.ofMillis(400));

        link.server().receive().join();
        CompletableFuture<Message> received = link.server().receive();
        link.client().send(messageOf(left.tensor("host:0", new byte[9 << 20]))).join();

        received.join().close();
        link.client().receive().join().close();
        stuck.join();
        exchange(link);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBacklogThatCompletesAtOnceDoesNotDeepenTheStack(boolean ring) {
        Link link = Link.between(left, o -> o.ring(ring), right, o -> o.completeOn(Runnable::run));
        CompletableFuture<Boolean> sent = new CompletableFuture<>();
        CompletableFuture<Boolean> received = new CompletableFuture<>();
        Message message = Message.builder("").build();

        repeat(20_000, () -> link.client().send(message), sent);
        repeat(
                20_000,
                () -> {
                    CompletableFuture<?> unused = link.server().send(message);
                    return link.server().receive();
                },
                received);

        CompletableFuture.allOf(sent, received).join();
    }

    private static void repeat(int times, Supplier<CompletableFuture<?>> call, CompletableFuture<Boolean> done) {
        if (times == 0) {
            done.complete(true);
            return;
        }
        CompletableFuture<?> unused = call.get()
                .thenRun(() -> repeat(times - 1, call, done))
                .whenComplete((result, failure) -> {
                    if (failure != null) {
                        done.completeExceptionally(failure);
                    }
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReceiveThatNobodyJoinsCompletesAfterManyThatWereJoined(boolean ring) {
        Link link = Link.between(left, o -> o.ring(ring), right, o -> {});
        Message message = Message.builder("").build();
        for (int i = 0; i < 1000; i++) {
            CompletableFuture<Message> received = link.server().receive();
            link.client().send(message).join();
            (i % 10 == 9 ? CompletableFuture.allOf(received) : received).join();
        }
    }

    private static byte[] read(SocketChannel socket, int size) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(size);
        while (bytes.hasRemaining()) {
            assertThat(socket.read(bytes)).isPositive();
        }
        return bytes.array();
    }

    @ParameterizedTest
    @CsvSource({"true, -1", "true, 1048577", "false, 1", "false, -9223372036854775808"})
    void aCountThatThePeerHasDamagedEndsThePipe(boolean ofWritten, long count) throws IOException {
        Listener listener = right.pipes(o -> {}).listen(0);
        SocketChannel peer = left.own(SocketChannel.open(listener.address()));
        Pipe pipe = listener.accept().join();
        peer.write(ByteBuffer.wrap(RawFrame.hello(NONCE, 0, 0).frame(3)));
        ByteBuffer answer = ByteBuffer.wrap(read(peer, 52)).order(ByteOrder.LITTLE_ENDIAN);
        RingFile file = RingFile.open(answer.getLong(36), answer.getInt(44), new UUID(NONCE, NONCE));
        left.own(file::close);
        int word = ofWritten ? Ring.wordsOf(false) + Ring.WRITTEN : Ring.wordsOf(true) + Ring.READ;
        file.memory().order(ByteOrder.LITTLE_ENDIAN).putLong(word, count == 1 ? 1L << 40 : count);

        peer.write(ByteBuffer.wrap(RawFrame.frame(10, new byte[0])));
        Node.await(() -> ofWritten || pipe.usesRing());

        CompletableFuture<?> failing = ofWritten
                ? pipe.receive()
                : pipe.send(Message.builder("").payload(new byte[2 << 20]).build());
        assertFails(failureOf(failing), Reason.CORRUPT, "damaged the shared-memory ring");
    }

    @ParameterizedTest
    @ValueSource(strings = {"another pipe's ring", "an ordinary file", "nothing"})
    void memoryThatIsNotThisPipesRingIsDeclinedAndTheSocketGoesOn(String offered, @TempDir Path folder)
            throws IOException {
        ServerSocketChannel server =
                right.own(ServerSocketChannel.open()).bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Pipe pipe = left.pipes(o -> {}).connect(server.getLocalAddress()).join();
        SocketChannel peer = right.own(server.accept());
        ByteBuffer hello = ByteBuffer.wrap(read(peer, 52)).order(ByteOrder.LITTLE_ENDIAN);
        int descriptor = Integer.MAX_VALUE;
        if (offered.contains("ring")) {
            RingFile other = RingFile.create(new UUID(NONCE, NONCE));
            right.own(other::close);
            descriptor = other.descriptor();
        } else if (offered.contains("file")) {
            Path path = Files.write(
                    folder.resolve("file"),
                    ByteBuffer.allocate(Ring.BYTES).put(hello.slice(20, 16)).array());
            right.own(FileChannel.open(path));
            for (descriptor = 0;
                    !Files.exists(Path.of("/proc/self/fd/" + descriptor))
                            || !Files.isSameFile(Path.of("/proc/self/fd/" + descriptor), path); ) {
                descriptor++;
            }
        }

        peer.write(ByteBuffer.wrap(new RawFrame()
                .int32(2)
                .int64(hello.getLong(20))
                .int64(hello.getLong(28))
                .int64(ProcessHandle.current().pid())
                .int32(descriptor)
                .frame(3)));
        peer.write(ByteBuffer.wrap(RawFrame.withTensor("sim", randomBytes(9))));

        assertThat(read(peer, 20)).isEqualTo(RawFrame.frame(11, new byte[0]));
        assertThat(bytesOf(left.own(pipe.receive().join()).tensors().get(0))).isEqualTo(randomBytes(9));
    }

    @Test
    void aListenerSaysNothingToAPeerThatSendsNoHelloAndRefusesItNewFeaturesByName() throws IOException {
        Listener listener = right.pipes(o -> {}).listen(0);
        SocketChannel peer = left.own(SocketChannel.open(listener.address()));
        Pipe pipe = listener.accept().join();
        peer.write(ByteBuffer.wrap(RawFrame.withTensor("sim", new byte[1])));
        Tensor whole = right.tensor("sim:0", randomBytes(9));
        Tensor strided = Tensor.strided(whole.data(), ElementType.UINT8, new long[] {2}, new long[] {3});

        assertFails(failureOf(pipe.send(messageOf(strided))), Reason.UNSUPPORTED, "before 0.2", "strided tensors");
        pipe.send(messageOf(whole, Tensor.ofBytes(whole.data().slice(2, 3)))).join();

        byte[] expected = RawFrame.concat(
                new RawFrame()
                        .text("test")
                        .int64(0)
                        .int32(0)
                        .int32(2)
                        .tensor("sim", 0, RawFrame.UINT8, 9)
                        .tensor("sim", 0, RawFrame.UINT8, 3)
                        .text("")
                        .frame(1),
                RawFrame.chunk(randomBytes(9)),
                RawFrame.chunk(Arrays.copyOfRange(randomBytes(9), 2, 5)));
        assertThat(read(peer, expected.length)).isEqualTo(expected);
        assertFails(failureOf(pipe.closeGracefully(Duration.ofMinutes(5))), Reason.UNSUPPORTED, "closing gracefully");
    }
}
