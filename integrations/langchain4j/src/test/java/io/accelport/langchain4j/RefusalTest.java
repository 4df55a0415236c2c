package io.accelport.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import io.accelport.langchain4j.SeededFiles.Style;
import io.accelport.langchain4j.internal.onnx.BertReader;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BadArgumentException;
import java.io.ByteArrayInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefusalTest {
    private static final ModelProto MODEL = SeededFiles.model(Style.SPELLED_OUT);
    private static final String TOKENIZER = SeededFiles.tokenizer(SeededBert.VOCABULARY);

    private final Accelport port = Accelport.open();

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeft() {
        assertThat(port.openHandles()).isEmpty();
        port.close();
    }

    @Test
    void whatIsNotOnnxIsRefusedByName() {
        byte[] whole = MODEL.toByteArray();
        assertRefused(new byte[0], "holds no ONNX graph");
        assertRefused("version https://git-lfs.example/spec/v1\n".getBytes(UTF_8), "not an ONNX file");
        assertRefused(Arrays.copyOf(whole, whole.length / 2), "only a part of one");
    }

    @Test
    void aMissingFileIsNamed() {
        Path missing = folder.resolve("missing.onnx");
        assertThatThrownBy(() -> AccelportEmbeddingModel.fromFiles(missing, missing, Pooling.MEAN)
                        .build(Models.device(port)))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining(missing.toString());
    }

    @Test
    void weightsThatAreNotFloatsInTheFileAreRefused() {
        assertRefused(graph -> first(graph, "MatMul").setOpType("MatMulInteger"), "quantized");
        assertRefused(
                graph -> tensor(graph, "words").setDataType(TensorProto.DataType.FLOAT16_VALUE),
                "'words' holds FLOAT16");
        assertRefused(
                graph -> tensor(graph, "words").setDataLocation(TensorProto.DataLocation.EXTERNAL), "another file");
        assertRefused(graph -> tensor(graph, "words").setDims(0, 51), "[51, 60] but holds 3000 values");
    }

    @Test
    void aModelThatOnlyResemblesBertIsRefused() {
        assertRefused(graph -> first(graph, "Erf").setOpType("Tanh"), "the Tanh node");
        // A causal mask, a bias on the scores, and RoBERTa's positions.
        assertRefused(graph -> first(graph, "Cast").setOpType("Trilu"), "the Trilu node");
        assertRefused(graph -> first(graph, "Mul").setInput(1, "positions"), "'attention_mask' alone");
        assertRefused(graph -> tensor(graph, graph.getNode(6).getInput(0)).setInt64Data(0, 2), "numbered from 0");
    }

    @ParameterizedTest
    @EnumSource
    void noOperatorCanChangeUnnoticed(Style style) {
        ModelProto model = SeededFiles.model(style);
        List<NodeProto> nodes = model.getGraph().getNodeList();
        for (int i = 0; i < nodes.size(); i++) {
            ModelProto.Builder changed = model.toBuilder();
            changed.getGraphBuilder().getNodeBuilder(i).setOpType("Max");
            // These two only find the number of tokens.
            if (i != 4 && i != 5) {
                assertThat(read(changed.build())).as("%s", nodes.get(i)).isInstanceOf(BadArgumentException.class);
            }
        }
    }

    @Test
    void aMiswiredGraphIsReadOrRefusedButNeverBreaksTheReader() {
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < 300; round++) {
            ModelProto.Builder changed = MODEL.toBuilder();
            GraphProto.Builder graph = changed.getGraphBuilder();
            NodeProto.Builder node = graph.getNodeBuilder(random.nextInt(graph.getNodeCount()));
            int input = random.nextInt(node.getInputCount());
            switch (round % 3) {
                case 0 -> node.setInput(input, "n" + random.nextInt(graph.getNodeCount()));
                case 1 ->
                    node.setInput(
                            input,
                            graph.getInitializer(random.nextInt(graph.getInitializerCount()))
                                    .getName());
                default -> node.setInput(input, "");
            }
            Throwable failure = read(changed.build());
            if (failure != null) {
                assertThat(failure).isInstanceOf(BadArgumentException.class);
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(280);
    }

    @Test
    void aWrongTokenizerIsRefused() {
        for (String json : List.of(
                "",
                "[PAD]\n[UNK]\n",
                TOKENIZER.replace("post_processor", "decoder").replace("BertProcessing", "Fuse"))) {
            assertThatThrownBy(() -> build(MODEL.toByteArray(), json))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining(folder.resolve("tokenizer.json").toString());
        }
        try (AccelportEmbeddingModel model = build(MODEL.toByteArray(), SeededFiles.tokenizer(99))) {
            assertThatThrownBy(() -> model.embed("w3 w50"))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("token id 50");
            assertThat(model.embed("w49").content().dimension()).isEqualTo(SeededBert.WIDTH);
        }
    }

    private static Throwable read(ModelProto model) {
        return catchThrowable(() -> BertReader.read(new ByteArrayInputStream(model.toByteArray()), "changed.onnx"));
    }

    private AccelportEmbeddingModel build(byte[] model, String tokenizer) {
        return SeededFiles.builder(folder, model, tokenizer, Pooling.MEAN).build(Models.device(port));
    }

    private void assertRefused(Consumer<GraphProto.Builder> change, String reason) {
        ModelProto.Builder changed = MODEL.toBuilder();
        change.accept(changed.getGraphBuilder());
        assertRefused(changed.build().toByteArray(), reason);
    }

    private void assertRefused(byte[] model, String reason) {
        assertThatThrownBy(() -> build(model, TOKENIZER))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageStartingWith("Cannot run " + folder.resolve("seeded.onnx"))
                .hasMessageContaining(reason);
    }

    private static NodeProto.Builder first(GraphProto.Builder graph, String operator) {
        return graph.getNodeBuilderList().stream()
                .filter(node -> node.getOpType().equals(operator))
                .findFirst()
                .orElseThrow();
    }

    private static TensorProto.Builder tensor(GraphProto.Builder graph, String name) {
        return graph.getInitializerBuilderList().stream()
                .filter(tensor -> tensor.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
