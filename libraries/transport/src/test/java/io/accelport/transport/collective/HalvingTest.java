package io.accelport.transport.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The schedule alone, on queues that count what passes. */
class HalvingTest {
    @ParameterizedTest
    @CsvSource({"1, 5", "2, 2", "3, 1000", "7, 3", "8, 4096", "13, 1301", "33, 3300", "100, 20000"})
    void everyRankGetsTheAverageForUnderTwiceTheTensorInLogarithmicallyManyMessages(int size, int count) {
        Map<List<Integer>, BlockingQueue<ByteBuffer>> queues = new ConcurrentHashMap<>();
        Function<List<Integer>, BlockingQueue<ByteBuffer>> between =
                pair -> queues.computeIfAbsent(pair, unused -> new LinkedBlockingQueue<>());
        IntConsumer run = rank -> {
            ByteBuffer all = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            IntStream.range(0, count).forEach(i -> all.putLong(i * Long.BYTES, valueOf(rank, i)));
            List<Integer> sent = new ArrayList<>();

            new Halving(size, rank, (to, bytes, from) -> {
                        sent.add(bytes.remaining());
                        between.apply(List.of(rank, to))
                                .add(ByteBuffer.allocate(bytes.remaining())
                                        .put(bytes)
                                        .flip());
                        try {
                            return between.apply(List.of(from, rank)).take();
                        } catch (InterruptedException e) {
                            throw new AssertionError(e);
                        }
                    })
                    .allReduce(all, ElementType.INT64, Reduction.AVERAGE);

            for (int i = 0; i < count; i += 1 + count / 500) {
                int element = i;
                long sum = IntStream.range(0, size)
                        .mapToLong(other -> valueOf(other, element))
                        .sum();
                assertThat(all.getLong(i * Long.BYTES)).isEqualTo(sum / size);
            }
            // With fewer elements than ranks, a rank that has one passes it on in each step.
            int bound = 2 * Math.max(count, size) * Long.BYTES;
            assertThat(sent.stream().mapToInt(Integer::intValue).sum()).isLessThan(bound);
            assertThat(sent).hasSize(2 * (Integer.SIZE - Integer.numberOfLeadingZeros(size - 1)));
        };
        IntStream.range(0, size)
                .mapToObj(rank -> CompletableFuture.runAsync(() -> run.accept(rank), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static long valueOf(int rank, int element) {
        return new SplittableRandom(rank * 1_000_003L + element).nextLong(1L << 40);
    }
}
