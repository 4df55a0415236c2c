package io.accelport.benchmarks.embed;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.langchain4j.AccelportEmbeddingModel;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.ElementType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Takes a device, a number of texts and a file of prose. Prints what multiplies the matrices, and then each side's
 * nanoseconds for a text, first in one large call and then alone.
 */
public final class EmbedRun {
    private static final int WARM_UP_TEXTS = 150;
    private static final int SINGLE_TEXTS = 41;

    private EmbedRun() {}

    public static void main(String[] arguments) throws IOException {
        System.setProperty("ai.djl.offline", "true");
        List<TextSegment> texts = texts(Integer.parseInt(arguments[1]), Path.of(arguments[2]));
        try (Accelport port = Accelport.open()) {
            Device device = port.device(arguments[0]);
            try (AccelportEmbeddingModel ours =
                    AccelportEmbeddingModel.allMiniLmL6V2().build(device)) {
                List<EmbeddingModel> sides = List.of(ours, new AllMiniLmL6V2EmbeddingModel());
                List<TextSegment> warmUp = texts.subList(0, Math.min(texts.size(), WARM_UP_TEXTS));
                checkSame(
                        ours.embedAll(warmUp).content(),
                        sides.get(1).embedAll(warmUp).content());

                System.out.println(device.gemmImplementation(ElementType.FLOAT32));
                sides.forEach(side -> System.out.println(time(side, texts).nanos()));
                for (EmbeddingModel side : sides) {
                    List<Cost> alone = texts.stream()
                            .limit(SINGLE_TEXTS)
                            .map(text -> time(side, List.of(text)))
                            .toList();
                    System.out.println(Cost.medianOf(alone).nanos());
                }
            }
        }
    }

    private static List<TextSegment> texts(int count, Path prose) throws IOException {
        String[] words = Files.readString(prose).strip().split("\\P{L}+", -1);
        Random random = new Random(1);
        List<TextSegment> texts = new ArrayList<>();
        while (texts.size() < count) {
            int length = random.nextInt(8, 61);
            int first = random.nextInt(words.length - length);
            texts.add(TextSegment.from(String.join(" ", Arrays.copyOfRange(words, first, first + length))));
        }
        return texts;
    }

    private static Cost time(EmbeddingModel model, List<TextSegment> texts) {
        long start = System.nanoTime();
        model.embedAll(texts);
        return Cost.ofNanos((double) (System.nanoTime() - start)).dividedBy(texts.size());
    }

    private static void checkSame(List<Embedding> ours, List<Embedding> theirs) {
        for (int text = 0; text < ours.size(); text++) {
            for (int i = 0; i < ours.get(text).dimension(); i++) {
                if (!(Math.abs(ours.get(text).vector()[i] - theirs.get(text).vector()[i]) <= 1e-5)) {
                    throw new IllegalStateException("The two sides give text " + text + " different vectors.");
                }
            }
        }
    }
}
