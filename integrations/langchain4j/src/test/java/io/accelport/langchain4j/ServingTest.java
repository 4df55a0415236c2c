package io.accelport.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.data.embedding.Embedding;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One model among many callers. */
class ServingTest {
    private static final int CALLERS = 6;

    private final Accelport port = Accelport.open();
    private final Device device = Models.device(port);
    private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeft() {
        callers.shutdownNow();
        assertThat(port.openHandles()).isEmpty();
        port.close();
    }

    @Test
    void concurrentCallersGetWhatEachWouldGetAlone() throws Exception {
        try (AccelportEmbeddingModel model = SeededFiles.builder(folder).build(device)) {
            List<Callable<List<Embedding>>> calls = IntStream.range(0, 4 * CALLERS)
                    .<Callable<List<Embedding>>>mapToObj(seed -> () -> {
                        Random random = new Random(seed);
                        List<String> texts = random.ints(1 + seed, 1, 20)
                                .mapToObj(words -> SeededBert.text(random, words))
                                .toList();
                        return Models.embed(model, texts).content();
                    })
                    .toList();
            List<Future<List<Embedding>>> together = callers.invokeAll(calls);
            for (int i = 0; i < calls.size(); i++) {
                assertThat(together.get(i).get()).isEqualTo(calls.get(i).call());
            }
        }
    }

    @Test
    void closingLetsRunningCallsFinishAndRefusesLaterOnes() throws Exception {
        AccelportEmbeddingModel model = SeededFiles.builder(folder).build(device);
        Embedding expected = model.embed("w3 w4").content();
        CountDownLatch running = new CountDownLatch(CALLERS);
        List<Future<?>> loops = IntStream.range(0, CALLERS)
                .<Future<?>>mapToObj(caller -> callers.submit(() -> {
                    running.countDown();
                    while (true) {
                        assertThat(model.embed("w3 w4").content()).isEqualTo(expected);
                    }
                }))
                .toList();
        running.await();
        model.close();
        model.close();
        for (Future<?> loop : loops) {
            assertThatThrownBy(loop::get)
                    .cause()
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
        }
    }

    @Test
    void anInterruptOrAnEmptyTextFailsOnlyItsOwnCall() {
        try (AccelportEmbeddingModel model = SeededFiles.builder(folder).build(device)) {
            Embedding expected = model.embed("w5").content();
            for (int round = 0; round < 3; round++) {
                Thread.currentThread().interrupt();
                assertThatThrownBy(() -> model.embed("w5")).isInstanceOf(CancellationException.class);
                assertThat(Thread.interrupted()).isTrue();
            }
            assertThatThrownBy(() -> Models.embed(model, List.of("w5", "\u00A0")))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("index 1");
            assertThat(model.embed("w5").content()).isEqualTo(expected);
        }
    }

    @Test
    void aModelThatDoesNotFitLeavesNothingBehind() {
        // There is room for the weights, but not for the activations.
        device.memory()
                .setMemoryFraction((double) (3 << 20) / device.properties().totalBytes());
        assertThatThrownBy(() -> SeededFiles.builder(folder).build(device))
                .isInstanceOf(OutOfDeviceMemoryException.class);
        assertThat(device.memory().stats().allocatedBytes().peak()).isPositive();
    }

    @Test
    @Tag("slow")
    void peakMemoryIsTheWeightsAndAtMost128MiB() throws Exception {
        long weights = 22_565_376L * Float.BYTES;
        try (AccelportEmbeddingModel model =
                AccelportEmbeddingModel.allMiniLmL6V2().build(device)) {
            long atTheStart = device.memory().stats().reservedBytes().peak();
            Callable<?> longTexts = () -> Models.embed(model, Collections.nCopies(8, "word ".repeat(200)));
            List<Future<?>> calls = IntStream.range(0, CALLERS)
                    .<Future<?>>mapToObj(caller -> callers.submit(longTexts))
                    .toList();
            Models.embed(model, Collections.nCopies(2000, "a"));
            for (Future<?> call : calls) {
                call.get();
            }
            assertThat(device.memory().stats().reservedBytes().peak())
                    .isEqualTo(atTheStart)
                    .isBetween(weights, weights + (128 << 20));
        }
    }
}
