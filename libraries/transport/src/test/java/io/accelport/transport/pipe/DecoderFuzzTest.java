package io.accelport.transport.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Limits;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.TransportException;
import io.accelport.transport.internal.wire.Futures;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.provider.MethodSource;

/** A pipe's decoder, on one thread and without a socket. It replays the seeds; with JAZZER_FUZZ=1 it explores. */
@Tag("slow")
class DecoderFuzzTest {
    private static final int LAST_KIND = 13;
    private static final int STORAGE_BYTES = 12;
    private static final SocketAddress PEER = UnixDomainSocketAddress.of("nobody");
    private static final ByteBuffer RING = ByteBuffer.allocateDirect(Ring.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private static final ByteBuffer PIECE = ByteBuffer.allocate(100_003);
    private static final Node NODE = new Node();
    private static final Settings SETTINGS = new PipeOptions()
            .limits(Limits.defaults().withTensors(8).withTensorBytes(4 << 20))
            // The simulator finishes its work at once, on the calling thread.
            .receiveMap(DeviceMap.of("host:0", "sim:1"))
            .freeze(NODE.port, Runnable::run);

    private static final ScheduledThreadPoolExecutor ALARMS = new ScheduledThreadPoolExecutor(1);

    static {
        ALARMS.setRemoveOnCancelPolicy(true);
    }

    @AfterAll
    static void nothingLeaked() throws Exception {
        ALARMS.shutdownNow();
        NODE.close();
    }

    static Stream<byte[]> seeds() {
        byte[] frame = RawFrame.withTensor("sim", Node.randomBytes(9));
        byte[] body = Arrays.copyOfRange(frame, 16, frame.length - 9 - 8);
        byte[] strided = RawFrame.storages(1)
                .int32(1)
                .view(0, 0, RawFrame.UINT8, 5, 3, 0, 0)
                .int32(0)
                .body();
        byte[] coo = RawFrame.storages(12)
                .int32(0)
                .int32(1)
                .int32(1)
                .int32(1)
                .int64(7)
                .view(0, 0, RawFrame.INT32, 1, 1, 1, 1)
                .view(0, 4, RawFrame.UINT8, 1, 1)
                .body();
        byte[] csr = RawFrame.storages(12)
                .int32(0)
                .int32(1)
                .int32(2)
                .int32(2)
                .int64(1)
                .int64(1)
                .view(0, 0, RawFrame.INT32, 2, 1)
                .view(0, 8, RawFrame.INT32, 0, 1)
                .view(0, 8, RawFrame.UINT8, 0, 1)
                .body();
        byte[] hello = RawFrame.hello(1, 1, 1).body();
        return Stream.of(
                frame,
                RawFrame.concat(frame, frame),
                body,
                RawFrame.frame(2, body),
                strided,
                coo,
                csr,
                hello,
                new byte[8]);
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "60s")
    void anyBytesGiveMessagesOrATransportErrorAndLeakNothing(byte[] input) {
        if (input != null) {
            decode(input);
            // No fuzzer guesses a checksum, so the input is also tried as the sound body of each kind of frame.
            for (int kind = 1; kind <= LAST_KIND; kind++) {
                decode(RawFrame.concat(RawFrame.frame(kind, input), RawFrame.chunk(new byte[1])));
            }
            // Its last bytes serve as a storage, so that they are a sparse tensor's indices.
            int cut = Math.max(0, input.length - STORAGE_BYTES);
            decode(RawFrame.concat(RawFrame.frame(8, input), RawFrame.chunk(new byte[STORAGE_BYTES])));
            decode(RawFrame.concat(
                    RawFrame.frame(8, Arrays.copyOf(input, cut)),
                    RawFrame.chunk(Arrays.copyOfRange(input, cut, input.length))));
            readAsRing(input);
        }
    }

    private static void decode(byte[] bytes) {
        int cut = bytes.length / 3;
        MemorySocket socket =
                new MemorySocket(ByteBuffer.wrap(bytes, 0, cut), ByteBuffer.wrap(bytes, cut, bytes.length - cut));
        Connection connection = new Connection(socket, SETTINGS, Runnable::run, ALARMS, PEER, bytes.length % 2 == 0);
        connection.start();
        try (Pipe pipe = connection.established.join()) {
            while (true) {
                Futures.join(pipe.receive()).close();
            }
        } catch (TransportException expected) {
            assertThat(NODE.port.openHandles()).isEmpty();
        }
    }

    /** The input stands for the counts that a peer publishes, which change between the accesses. */
    private static void readAsRing(byte[] input) {
        Ring ring =
                new Ring(RING, true, new MemorySocket(), () -> {}, () -> {}, () -> false, new Alarm(ALARMS, () -> {}));
        try {
            for (LongBuffer counts = ByteBuffer.wrap(input).asLongBuffer(); counts.hasRemaining(); ) {
                long count = counts.get();
                RING.putLong(Ring.wordsOf(false) + Ring.WRITTEN, count).putLong(Ring.wordsOf(true) + Ring.READ, count);
                assertThat(ring.read(PIECE.clear())).isEqualTo(PIECE.position());
                assertThat(ring.write(PIECE.clear())).isEqualTo(PIECE.position());
            }
        } catch (TransportException | IOException refused) {
            assertThat(refused).hasMessageContaining("damaged the shared-memory ring");
        }
    }
}
