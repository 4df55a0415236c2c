package io.accelport.transport.codec;

import static io.accelport.transport.Node.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.spi.ElementType;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.RawFrame;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WireFormatTest {
    @AutoClose
    private final Node node = new Node();

    private final MessageCodec codec = MessageCodec.of(node.port);

    /** That file must never change: a release that cannot read it needs a new version number. */
    private static byte[] golden() throws IOException {
        try (InputStream file = WireFormatTest.class.getResourceAsStream("version-1.hex")) {
            String text = new String(file.readAllBytes(), StandardCharsets.UTF_8);
            return HexFormat.of().parseHex(text.replaceAll("#.*|\\s", ""));
        }
    }

    private Message read(byte[] frame) throws IOException {
        return node.own(codec.read(Channels.newChannel(new ByteArrayInputStream(frame))));
    }

    private byte[] write(Message message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        codec.write(message, Channels.newChannel(bytes));
        return bytes.toByteArray();
    }

    @Test
    void theGoldenFrameOfVersionOneOpensAndIsWrittenAgainByteForByte() throws IOException {
        Message message = read(golden());

        assertThat(message.type()).isEqualTo("grad");
        assertThat(message.id()).isEqualTo(42);
        assertThat(message.metadata()).isEqualTo(Map.of("step", "7"));
        assertThat(message.payload()).isEqualTo(StandardCharsets.UTF_8.encode("hi"));
        assertThat(message.tensors()).hasToString("[FLOAT32[2, 2] on host:0, INT64[0] on sim:1]");
        float[] values = new float[4];
        node.stream("host:0").copy(message.tensors().get(0).data(), values);
        assertThat(values).containsExactly(1, 2, 3, 4);
        assertThat(write(message)).isEqualTo(golden());
    }

    @Test
    void chunksAreCutAndSummedAsDocumented() throws IOException {
        byte[] data = Node.randomBytes((2 << 20) + 1);

        assertThat(write(Node.messageOf(node.tensor("sim:0", data)))).isEqualTo(RawFrame.withTensor("sim", data));
    }

    @Test
    void everyElementTypeHasItsDocumentedCode() throws IOException {
        List<String> names = List.of(
                "INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 FLOAT16 BFLOAT16 FLOAT32 FLOAT64".split(" ", -1));
        for (ElementType type : ElementType.values()) {
            Message message = read(RawFrame.describing("sim", 0, names.indexOf(type.name()) + 1, 0));
            assertThat(message.tensors().get(0).elementType()).isEqualTo(type);
        }
    }

    @Test
    void everyFlippedBitIsDetected() throws IOException {
        byte[] frame = golden();
        for (int bit = 0; bit < frame.length * 8; bit++) {
            frame[bit / 8] ^= (byte) (1 << bit % 8);
            assertThat(catchThrowable(() -> read(frame))).as("bit %d", bit).isInstanceOf(TransportException.class);
            frame[bit / 8] ^= (byte) (1 << bit % 8);
        }
    }

    @Test
    void everyTruncationIsDetected() throws IOException {
        byte[] frame = golden();
        for (int length = 0; length < frame.length; length++) {
            byte[] start = Arrays.copyOf(frame, length);
            assertFails(catchThrowable(() -> read(start)), length == 0 ? Reason.CLOSED : Reason.TRUNCATED, "");
        }
    }

    @Test
    void aDescriptorOfTheWrongLengthIsRefused() {
        byte[] descriptor = RawFrame.describing("sim", 0, RawFrame.UINT8, 4);
        for (int length : new int[] {0, 15, descriptor.length - 1, descriptor.length + 1}) {
            assertFails(
                    catchThrowable(() -> codec.allocate(ByteBuffer.wrap(Arrays.copyOf(descriptor, length)))),
                    length < descriptor.length ? Reason.TRUNCATED : Reason.CORRUPT,
                    "descriptor");
        }
    }
}
