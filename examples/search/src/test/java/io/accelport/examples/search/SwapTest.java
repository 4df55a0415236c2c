package io.accelport.examples.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.RealRuntime;
import io.accelport.langchain4j.AccelportEmbeddingModel;
import io.accelport.lucene.DeviceVectorCache;
import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.Options;
import io.accelport.spi.BackendProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SwapTest {
    @Test
    void swapsOfTheOpenClPluginChangeNoResult() {
        RealRuntime.POCL.runMain(Map.of(), Load.class, "opencl");
    }

    @Test
    void swapsOfTheHostPluginChangeNoResult() throws Exception {
        Load.main(new String[] {"host"});
    }

    /** One thread builds indexes and another searches, while the plugin is replaced 100 times. */
    static final class Load {
        private static final int SWAPS = 100;
        private static final String QUESTION = "pets";
        private static final List<String> WORDS =
                List.of("dogs", "taxes", "baking bread", "a cat", "rain", "old trains");
        private static final List<Passage> PASSAGES = IntStream.range(0, WORDS.size())
                .mapToObj(line -> new Passage(Path.of("a"), line, WORDS.get(line)))
                .toList();

        private final AtomicBoolean swapping = new AtomicBoolean(true);
        private final Semaphore answers = new Semaphore(0);

        public static void main(String[] type) throws Exception {
            ExecutorService threads = Executors.newCachedThreadPool();
            try (Accelport port = Accelport.open(Options::onlyGivenProviders)) {
                new Load().run(port, type[0], threads);
                assertThat(port.openHandles()).isEmpty();
            } finally {
                threads.shutdownNow();
            }
        }

        private void run(Accelport port, String type, ExecutorService threads) throws Exception {
            Installation plugin = port.install(newProvider(type));
            Device device = port.device(type + ":0");
            try (AccelportEmbeddingModel model =
                            AccelportEmbeddingModel.allMiniLmL6V2().build(device);
                    DeviceVectorCache cache = DeviceVectorCache.builder(port)
                            .device(device)
                            .minVectors(0)
                            .install();
                    PassageIndex standing = new PassageIndex(model)) {
                standing.add(PASSAGES);
                List<PassageIndex.Hit> expected = standing.search(QUESTION, 3);
                assertThat(expected.get(0).passage().text()).isEqualTo("dogs");

                List<Future<?>> work = List.of(
                        threads.submit(() -> repeat(() -> standing.search(QUESTION, 3), expected)),
                        threads.submit(() -> repeat(() -> indexAndSearch(model), expected)));
                for (int swap = 0; swap < SWAPS; swap++) {
                    // Spreads the swaps over the work.
                    answers.acquire();
                    plugin = plugin.replaceWith(newProvider(type));
                }
                swapping.set(false);
                for (Future<?> each : work) {
                    each.get();
                }
                assertThat(port.drains()).isEmpty();
                assertThat(cache.deviceSearches()).isGreaterThan(SWAPS);
                assertThat(cache.fallbackSearches()).isZero();
            }
        }

        private static List<PassageIndex.Hit> indexAndSearch(AccelportEmbeddingModel model) throws IOException {
            try (PassageIndex index = new PassageIndex(model)) {
                index.add(PASSAGES);
                return index.search(QUESTION, 3);
            }
        }

        private Object repeat(Callable<List<PassageIndex.Hit>> search, List<PassageIndex.Hit> expected)
                throws Exception {
            try {
                while (swapping.get()) {
                    assertThat(search.call()).isEqualTo(expected);
                    answers.release();
                }
                return expected;
            } finally {
                // After a failure, the swaps must not wait for answers.
                answers.release(SWAPS);
            }
        }

        private static BackendProvider newProvider(String type) {
            return ServiceLoader.load(BackendProvider.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .filter(provider -> provider.info().type().name().equals(type))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
