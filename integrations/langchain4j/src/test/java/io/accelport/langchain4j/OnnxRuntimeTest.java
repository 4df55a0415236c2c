package io.accelport.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.OnnxEmbeddingModel;
import dev.langchain4j.model.embedding.onnx.PoolingMode;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.langchain4j.model.output.Response;
import io.accelport.langchain4j.SeededFiles.Style;
import io.accelport.runtime.Accelport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The judge is LangChain4j's own model, on ONNX Runtime. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OnnxRuntimeTest {
    private static final List<String> SENTENCES = List.of(
            "A plugin can be replaced while the process serves, and nobody's request fails.",
            "Größere Übungen für Straßenbahnführer: café, naïve, İstanbul, Ångström, tiếng Việt.",
            "Быстрая бурая лиса прыгает через ленивую собаку",
            "Η γρήγορη καφέ αλεπού πηδά ΟΔΟΣ",
            "الثعلب البني السريع يقفز فوق الكلب שלום עולם",
            "तेज़ भूरी लोमड़ी आलसी कुत्ते के ऊपर สวัสดี",
            "敏捷的 棕色 狐狸 こんにちは カタカナ 안녕하세요 세계 🦊");

    private final EmbeddingModel reference = Models.offline(AllMiniLmL6V2EmbeddingModel::new);
    private final Accelport port = Accelport.open();
    private final AccelportEmbeddingModel model =
            AccelportEmbeddingModel.allMiniLmL6V2().build(Models.device(port));

    @AfterAll
    void close() {
        model.close();
        port.close();
    }

    @Test
    void textsOfOneTo2000WordsInSeveralScriptsGetTheSameVectors() {
        Random random = new Random(3);
        List<String> texts = new ArrayList<>();
        for (String sentence : SENTENCES) {
            String[] words = sentence.split(" ", -1);
            for (int length : new int[] {1, 2 + random.nextInt(20), 2000}) {
                texts.add(String.join(
                        " ",
                        random.ints(length, 0, words.length)
                                .mapToObj(i -> words[i])
                                .toList()));
            }
        }
        for (int length = 125; length <= 127; length++) {
            texts.add("word ".repeat(length - 1) + "end");
        }
        assertSame(texts);
    }

    @Test
    void oddTextsGetTheSameVectors() {
        assertSame(List.of(
                ".",
                "[CLS] [SEP] [MASK] [PAD] [UNK]",
                "## a ##b c## #",
                "x".repeat(101) + " and " + "y".repeat(100),
                "a\0b \uD800 c\u200Bd\te\r\nf",
                "\uFEFFe\u0301 ﬁ Ⅳ ㍿ ｆｕｌｌ",
                "a ".repeat(125) + "unaffable"));
    }

    @Test
    void whatHasNoTokenIsRefusedAsLangChain4jRefusesIt() {
        for (EmbeddingModel each : List.of(reference, model)) {
            assertThatIllegalArgumentException().isThrownBy(() -> each.embedAll(List.of()));
            for (String text : List.of("", " \n", "\u00A0", "\u200B", "\u0301")) {
                assertThatIllegalArgumentException().isThrownBy(() -> each.embed(text));
            }
        }
    }

    /** Without this, the seeded files could be something that only Accelport takes for a BERT. */
    @ParameterizedTest
    @EnumSource
    void onnxRuntimeRunsTheSeededFilesAsThePlainLoopDoes(Style style, @TempDir Path folder) {
        SeededFiles.builder(
                folder,
                SeededFiles.model(style).toByteArray(),
                SeededFiles.tokenizer(SeededBert.VOCABULARY),
                Pooling.MEAN);
        EmbeddingModel onnx = new OnnxEmbeddingModel(
                folder.resolve("seeded.onnx"), folder.resolve("tokenizer.json"), PoolingMode.MEAN);
        String text = SeededBert.text(new Random(1), 30);
        Models.assertClose(onnx.embed(text).content(), new SeededBert().embed(text, Pooling.MEAN), text);
    }

    private void assertSame(List<String> texts) {
        Response<List<Embedding>> expected = Models.embed(reference, texts);
        Response<List<Embedding>> actual = Models.embed(model, texts);
        for (int i = 0; i < texts.size(); i++) {
            Models.assertClose(
                    actual.content().get(i), expected.content().get(i).vector(), texts.get(i));
        }
        assertThat(actual.tokenUsage()).isEqualTo(expected.tokenUsage());
    }
}
