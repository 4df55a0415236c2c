package io.accelport.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.embedding.Embedding;
import io.accelport.langchain4j.SeededFiles.Style;
import io.accelport.runtime.Accelport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeededModelTest {
    @ParameterizedTest
    @CsvSource({"SPELLED_OUT, MEAN", "FUSED, CLS"})
    void aSecondShapeMatchesAPlainLoop(Style style, Pooling pooling, @TempDir Path folder) {
        Random random = new Random(7);
        List<String> texts = new ArrayList<>();
        // More than one batch, with groups of one text and of many, and texts that are too long.
        random.ints(45, 1, 12).forEach(words -> texts.add(SeededBert.text(random, words)));
        random.ints(62, 60, 90).forEach(words -> texts.add(SeededBert.text(random, words)));
        byte[] file = SeededFiles.model(style).toByteArray();

        try (Accelport port = Accelport.open();
                AccelportEmbeddingModel model = SeededFiles.builder(
                                folder, file, SeededFiles.tokenizer(SeededBert.VOCABULARY), pooling)
                        .build(Models.device(port))) {
            assertThat(model.dimension()).isEqualTo(SeededBert.WIDTH);
            assertThat(model.maxTokens()).isEqualTo(SeededBert.POSITIONS);
            assertThat(model.modelName()).isEqualTo("seeded");
            List<Embedding> vectors = Models.embed(model, texts).content();
            SeededBert loop = new SeededBert();
            for (int i = 0; i < texts.size(); i++) {
                Models.assertClose(vectors.get(i), loop.embed(texts.get(i), pooling), texts.get(i));
            }
        }
    }
}
