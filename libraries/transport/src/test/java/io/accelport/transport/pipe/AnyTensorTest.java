package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.codec.MessageCodec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnyTensorTest {
    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    private final Link link = Link.between(left, right);

    private Message carried(Message message) {
        CompletableFuture<?> sent = link.client().send(message);
        Message got = link.server().receive().join();
        sent.join();
        return got;
    }

    /** Reads the elements in the order of their indices, by the definition of strides. */
    private static byte[] elementsOf(Tensor tensor) {
        byte[] range = bytesOf(tensor);
        long[] shape = tensor.shape();
        long[] strides = tensor.strides();
        int width = tensor.elementType().bytes();
        byte[] elements = new byte[(int) Tensor.bytesOf(tensor.elementType(), shape)];
        for (int element = 0; element < elements.length / width; element++) {
            long at = tensor.firstElementOffset();
            long rest = element;
            for (int dimension = shape.length - 1; dimension >= 0; dimension--) {
                at += rest % shape[dimension] * strides[dimension] * width;
                rest /= shape[dimension];
            }
            System.arraycopy(range, (int) at, elements, element * width, width);
        }
        return elements;
    }

    private static Tensor view(DeviceSlice data, long offset, ElementType type, long... shapeThenStrides) {
        int half = shapeThenStrides.length / 2;
        return Tensor.strided(
                data.slice(offset, data.size() - offset),
                type,
                Arrays.copyOf(shapeThenStrides, half),
                Arrays.copyOfRange(shapeThenStrides, half, 2 * half));
    }

    private static void assertSameElements(List<Tensor> got, List<Tensor> sent) {
        assertThat(got).hasSameSizeAs(sent);
        for (int i = 0; i < sent.size(); i++) {
            assertThat(got.get(i).shape()).isEqualTo(sent.get(i).shape());
            assertThat(got.get(i).elementType()).isEqualTo(sent.get(i).elementType());
            assertThat(Arrays.mismatch(elementsOf(got.get(i)), elementsOf(sent.get(i))))
                    .as("%s", sent)
                    .isEqualTo(-1);
            assertThat(got.get(i).data().offset() % got.get(i).elementType().bytes())
                    .isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sim:0", "host:0"})
    void randomViewsOfOneBufferArriveWithTheirElements(String device) {
        DeviceSlice data = left.tensor(device, randomBytes(1 << 20)).data();
        Random random = new Random(21);
        int[] steps = {0, 1, 1, 2, 3, 7, 8, 64, 65, 1000, 4001};
        for (int round = 0; round < 150; round++) {
            List<Tensor> views = new ArrayList<>();
            for (int count = 1 + random.nextInt(3); count > 0; count--) {
                int dimensions = random.nextInt(5);
                long[] both = new long[2 * dimensions];
                for (int i = 0; i < dimensions; i++) {
                    both[i] = random.nextInt(30) == 0 ? 0 : 1 + random.nextInt(8);
                    both[dimensions + i] = steps[random.nextInt(steps.length)] * (random.nextInt(4) == 0 ? -1L : 1L);
                }
                views.add(view(
                        data, random.nextInt(40), List.of(ElementType.values()).get(random.nextInt(12)), both));
            }
            try (Message got = carried(messageOf(views.toArray(Tensor[]::new)))) {
                assertSameElements(got.tensors(), views);
            }
        }
    }

    @Test
    void overlappingViewsArriveAsViewsOfOneBufferWithTheirStrides() {
        DeviceSlice data = left.tensor("sim:0", randomBytes(1 << 20)).data().slice(4096, 400_000);
        List<Tensor> views = List.of(
                Tensor.of(data, ElementType.FLOAT32, 100, 1000),
                view(data, 0, ElementType.FLOAT32, 1000, 100, 1, 1000),
                view(data, 8, ElementType.FLOAT32, 100, -1000),
                Tensor.ofBytes(data.slice(3, 5)));

        try (Message got = carried(messageOf(views.toArray(Tensor[]::new)))) {
            assertSameElements(got.tensors(), views);
            assertThat(got.tensors().stream()
                            .map(it -> it.data().buffer())
                            .distinct()
                            .map(DeviceBuffer::size))
                    .containsExactly(400_000L);
            assertThat(got.tensors().stream().map(Tensor::strides))
                    .containsExactlyElementsOf(
                            views.stream().map(Tensor::strides).toList());
        }
    }

    @Test
    void slicesThatDoNotOverlapStillGetABufferEach() {
        DeviceSlice data = left.tensor("sim:0", randomBytes(20)).data();
        try (Message got = carried(messageOf(Tensor.ofBytes(data.slice(0, 10)), Tensor.ofBytes(data.slice(10, 10))))) {
            got.tensors().get(0).data().buffer().close();
            assertThat(bytesOf(got.tensors().get(1))).isEqualTo(Arrays.copyOfRange(randomBytes(20), 10, 20));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2048, 1, 1024, 1, 8192", // a column
        "3, 5, 700000, 1, 60", // rows that are far apart
        "2, 300001, 1500000, 1, 2400008", // runs longer than a chunk
        "700, 500, 3000, -3, 1400000", // more than a chunk of single elements
        "9000, 100, 0, 5000, 400" // a column that is repeated
    })
    void aSmallViewOfALargeBufferSendsOnlyItsElements(long rows, long columns, long down, long across, long bytes) {
        Tensor small = view(
                left.tensor("sim:0", randomBytes(9 << 20)).data(), 4, ElementType.FLOAT32, rows, columns, down, across);

        try (Message got = carried(messageOf(small))) {
            assertThat(got.tensors().get(0).data().buffer().size()).isEqualTo(bytes);
            assertSameElements(got.tensors(), List.of(small));
        }
    }

    @Test
    void aViewThatIsBeingPackedWaitsForItsStreamAndLetsGoWhenThePipeCloses() {
        Tensor column = view(left.tensor("sim:0", randomBytes(4 << 20)).data(), 0, ElementType.INT64, 500, 1000);
        DeviceStream stream = left.stream("sim:0");
        left.sim.pause(0, stream.nativeHandle());
        stream.fill(column.data(), (byte) 7);
        CompletableFuture<?> first = link.client().send(messageOf(column), stream);
        assertThat(first.copy()).failsWithin(Duration.ofMillis(50));
        left.sim.resumeAll();
        assertThat(elementsOf(
                        right.own(link.server().receive().join()).tensors().get(0)))
                .containsOnly(7);

        left.sim.pause(0, stream.nativeHandle());
        stream.fill(column.data(), (byte) 8);
        CompletableFuture<?> second = link.client().send(messageOf(column), stream);
        assertThat(second.copy()).failsWithin(Duration.ofMillis(50));
        link.client().close();
        assertFails(failureOf(second), Reason.CLOSED, "closed");
    }

    @Test
    void aViewOutsideItsRangeIsRefused() {
        DeviceSlice data = left.tensor("sim:0", new byte[40]).data();
        assertThatThrownBy(() -> view(data, 0, ElementType.INT32, 3, -5)).hasMessageContaining("spans 44 bytes");
        assertThatThrownBy(() -> view(data, 0, ElementType.INT32, 3, Long.MAX_VALUE))
                .hasMessageContaining("too large");
        assertThatThrownBy(() -> Tensor.strided(data, ElementType.INT8, new long[2], new long[1]))
                .hasMessageContaining("needs 2 strides");
    }

    private Tensor numbers(ElementType type, String text, long... shape) {
        ByteBuffer bytes =
                ByteBuffer.allocate((int) Tensor.bytesOf(type, shape)).order(ByteOrder.LITTLE_ENDIAN);
        Pattern.compile("-?\\d+")
                .matcher(text)
                .results()
                .map(it -> Long.parseLong(it.group()))
                .forEach(number -> {
                    if (type == ElementType.INT32) {
                        bytes.putInt(number.intValue());
                    } else {
                        bytes.putLong(number);
                    }
                });
        return Tensor.of(left.tensor("sim:0", bytes.array()).data(), type, shape);
    }

    private SparseTensor coo(String indices) {
        return SparseTensor.coo(
                numbers(ElementType.INT64, indices, 2, 3),
                numbers(ElementType.INT32, "1 2 3 4 5 6", 3, 2),
                3,
                1L << 40,
                2);
    }

    private SparseTensor csr(String offsets, String columns) {
        return SparseTensor.csr(
                numbers(ElementType.INT32, offsets, 4),
                numbers(ElementType.INT32, columns, 3),
                numbers(ElementType.INT64, "7 8 9", 3),
                3,
                5);
    }

    @Test
    void sparseTensorsArriveOverAPipeAndThroughTheCodec() throws IOException {
        SparseTensor empty =
                SparseTensor.coo(numbers(ElementType.INT64, "", 1, 0), numbers(ElementType.INT32, "", 0), 9);
        List<SparseTensor> sparse = List.of(coo("2 0 2 1099511627775 0 5"), csr("0 2 2 3", "4 0 4"), empty);
        Message.Builder builder = Message.builder("sparse").tensor(sparse.get(1).values());
        sparse.forEach(builder::sparseTensor);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        MessageCodec.of(left.port).write(builder.build(), Channels.newChannel(file));

        for (Message got : List.of(
                right.own(carried(builder.build())),
                right.own(MessageCodec.of(right.port)
                        .read(Channels.newChannel(new ByteArrayInputStream(file.toByteArray())))))) {
            assertSameElements(got.tensors(), List.of(sparse.get(1).values()));
            assertThat(got.sparseTensors()).hasSize(3).hasToString(sparse.toString());
            for (int i = 0; i < sparse.size(); i++) {
                assertSameElements(
                        got.sparseTensors().get(i).parts(), sparse.get(i).parts());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        ", 0 1 3 0 0 0, index 3 in dimension 0",
        ", 0 1 2 0 -1 0, index -1 in dimension 1",
        ", 0 1 2 0 0 1099511627776, index 1099511627776 in dimension 1",
        "1 2 2 3, 0 0 0, start at 1",
        "0 4 2 3, 0 0 0, fall from 4 to 2",
        "0 1 2 2, 0 0 0, end at 2",
        "0 1 2 3, 0 5 0, index 5 in dimension 1"
    })
    void anIndexThatPointsOutsideIsRefusedOnArrival(String offsets, String indices, String words) {
        SparseTensor bad = offsets == null ? coo(indices) : csr(offsets, indices);
        link.client().send(Message.builder("bad").sparseTensor(bad).build()).join();

        assertFails(failureOf(link.server().receive()), Reason.CORRUPT, "is invalid", words);
        assertFails(failureOf(link.client().receive()), Reason.REFUSED, words);
        assertThat(right.allocatedBytes("sim:0")).isZero();
    }

    @Test
    void partsThatDoNotFitAreRefusedAtOnce() {
        Tensor three = numbers(ElementType.INT32, "", 3);
        assertThatThrownBy(() -> SparseTensor.csr(three, three, three, 3, 3))
                .hasMessageContaining("one more row offset");
        assertThatThrownBy(() -> SparseTensor.csr(three, three, three, 2))
                .hasMessageContaining("at least 2 dimensions");
        assertThatThrownBy(() -> SparseTensor.csr(three, three, three, 2, 3, 4)).hasMessageContaining("shape [3, 4]");
        assertThatThrownBy(() -> SparseTensor.coo(three, three, 3)).hasMessageContaining("contiguous matrix");
        assertThatThrownBy(() -> SparseTensor.csr(
                        three,
                        three,
                        Tensor.ofBytes(left.tensor("host:0", new byte[3]).data()),
                        2,
                        3))
                .hasMessageContaining("one device");
    }
}
