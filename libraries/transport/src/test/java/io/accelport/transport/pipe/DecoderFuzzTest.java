package io.accelport.transport.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.TransportException;
import io.accelport.transport.internal.wire.Futures;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.provider.MethodSource;

/** A pipe's decoder, on one thread and without a socket. It replays the seeds; with JAZZER_FUZZ=1 it explores. */
class DecoderFuzzTest {
    private static final Node NODE = new Node();
    private static final Settings SETTINGS = new PipeOptions()
            .limits(Limits.defaults().withTensors(8).withTensorBytes(4 << 20))
            // The simulator finishes its work at once, on the calling thread.
            .receiveMap(DeviceMap.of("host:0", "sim:1"))
            .freeze(NODE.port, Runnable::run);

    @AfterAll
    static void nothingLeaked() throws Exception {
        NODE.close();
    }

    static Stream<byte[]> seeds() {
        byte[] frame = RawFrame.withTensor("sim", Node.randomBytes(9));
        byte[] body = Arrays.copyOfRange(frame, 16, frame.length - 9 - 8);
        return Stream.of(frame, RawFrame.concat(frame, frame), body, RawFrame.frame(2, body));
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "60s")
    void anyBytesGiveMessagesOrATransportErrorAndLeakNothing(byte[] input) {
        if (input != null) {
            decode(input);
            // No fuzzer guesses a checksum, so the input is also tried as a message's and an offer's sound body.
            decode(RawFrame.concat(RawFrame.frame(1, input), RawFrame.chunk(new byte[1])));
            decode(RawFrame.frame(4, input));
        }
    }

    private static void decode(byte[] bytes) {
        EmbeddedChannel channel = new EmbeddedChannel();
        Connection connection = new Connection(channel, SETTINGS, Runnable::run, channel.remoteAddress(), true);
        channel.pipeline().addLast(connection).fireChannelActive();
        Pipe pipe = connection.established.join();
        int cut = bytes.length / 3;
        channel.writeInbound(
                Unpooled.wrappedBuffer(bytes, 0, cut), Unpooled.wrappedBuffer(bytes, cut, bytes.length - cut));
        channel.finishAndReleaseAll();
        try {
            while (true) {
                CompletableFuture<Message> next = pipe.receive();
                channel.runPendingTasks();
                assertThat(next).as("the decoder waits for more after the end").isDone();
                Futures.join(next).close();
            }
        } catch (TransportException expected) {
            assertThat(NODE.port.openHandles()).isEmpty();
        }
    }
}
