package io.accelport.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.embedding.Embedding;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraphsTest {
    private record Run(List<List<Embedding>> vectors, long peakBytes, List<Long> graphs) {}

    @TempDir
    Path folder;

    @Test
    void graphsGiveTheSameBitsInTheSameMemoryAndAreReusedAndBounded() {
        Random random = new Random(18);
        List<List<String>> requests = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            requests.add(List.of(SeededBert.text(random, 5)));
        }
        for (int i = 0; i < 100; i++) {
            requests.add(random.ints(3, 1, 9)
                    .mapToObj(words -> SeededBert.text(random, words))
                    .toList());
        }

        Run launched = run(requests, false);
        Run replayed = run(requests, true);

        assertThat(replayed.vectors()).isEqualTo(launched.vectors()).doesNotHaveDuplicates();
        assertThat(replayed.peakBytes()).isEqualTo(launched.peakBytes());
        assertThat(launched.graphs()).containsOnly(0L);
        assertThat(replayed.graphs().get(5))
                .as("one shape on each of two streams")
                .isEqualTo(2);
        assertThat(replayed.graphs()).allMatch(count -> count <= 64).endsWith(64L, 64L, 64L);
    }

    private Run run(List<List<String>> requests, boolean asGraphs) {
        List<List<Embedding>> vectors = new ArrayList<>();
        List<Long> graphs = new ArrayList<>();
        try (Accelport port = Accelport.open()) {
            Device device = Models.device(port);
            try (AccelportEmbeddingModel model =
                    SeededFiles.builder(folder).graphs(asGraphs).build(device)) {
                for (List<String> texts : requests) {
                    vectors.add(Models.embed(model, texts).content());
                    graphs.add(port.openHandles().stream()
                            .filter(handle -> handle.kind().equals("graph"))
                            .count());
                }
            }
            assertThat(port.openHandles()).isEmpty();
            return new Run(vectors, device.memory().stats().reservedBytes().peak(), graphs);
        }
    }
}
