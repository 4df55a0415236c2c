package io.accelport.langchain4j;

import static io.accelport.langchain4j.SeededBert.EPSILON;
import static io.accelport.langchain4j.SeededBert.EXPANDED;
import static io.accelport.langchain4j.SeededBert.HEADS;
import static io.accelport.langchain4j.SeededBert.HEAD_SIZE;
import static io.accelport.langchain4j.SeededBert.LAYERS;
import static io.accelport.langchain4j.SeededBert.POSITIONS;
import static io.accelport.langchain4j.SeededBert.VOCABULARY;
import static io.accelport.langchain4j.SeededBert.WIDTH;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes {@link SeededBert} as an ONNX file and a {@code tokenizer.json}. */
final class SeededFiles {
    enum Style {
        /** Layer normalisation and GELU are spelled out, and the scores are scaled. */
        SPELLED_OUT,
        /** Each is one operator, and the queries and keys are scaled. */
        FUSED
    }

    private final SeededBert bert = new SeededBert();
    private final GraphProto.Builder graph = GraphProto.newBuilder().setName("seeded");
    private final Style style;

    private SeededFiles(Style style) {
        this.style = style;
    }

    static ModelProto model(Style style) {
        return new SeededFiles(style).write();
    }

    static AccelportEmbeddingModel.Builder builder(Path folder) {
        return builder(folder, model(Style.SPELLED_OUT).toByteArray(), tokenizer(VOCABULARY), Pooling.MEAN);
    }

    static AccelportEmbeddingModel.Builder builder(Path folder, byte[] model, String tokenizer, Pooling pooling) {
        try {
            return AccelportEmbeddingModel.fromFiles(
                    Files.write(folder.resolve("seeded.onnx"), model),
                    Files.writeString(folder.resolve("tokenizer.json"), tokenizer),
                    pooling);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String tokenizer(int vocabulary) {
        String words = IntStream.range(SeededBert.FIRST_WORD, vocabulary)
                .mapToObj(id -> "\"w" + id + "\": " + id)
                .collect(Collectors.joining(", "));
        return """
                {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"},
                 "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
                 "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                           "max_input_chars_per_word": 100, "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, WORDS}}}
                """.replace("WORDS", words);
    }

    private ModelProto write() {
        for (String input : List.of("input_ids", "attention_mask", "token_type_ids")) {
            graph.addInput(declare(input, DataType.INT64));
        }
        String kept = node("Cast", List.of(node("Unsqueeze", "attention_mask", longs(1, 2))), integer("to", 1));
        String mask = node("Mul", node("Sub", scalar(1), kept), scalar(-1e30));
        String length = node("Slice", node("Shape", "input_ids"), longs(1), longs(2));
        String positions = node("Slice", longs(LongStream.range(0, POSITIONS).toArray()), longs(0), length);
        String sum = node(
                "Add",
                node("Gather", matrix("words", VOCABULARY, WIDTH), "input_ids"),
                node("Gather", matrix("types", 2, WIDTH), "token_type_ids"));
        String x =
                norm("embeddings", node("Add", sum, node("Gather", matrix("positions", POSITIONS, WIDTH), positions)));
        for (int layer = 0; layer < LAYERS; layer++) {
            String attended = linear(layer + ".output", attend(layer, x, mask), WIDTH, WIDTH);
            x = norm(layer + ".attention", node("Add", attended, x));
            String expanded = gelu(linear(layer + ".expand", x, WIDTH, EXPANDED));
            x = norm(layer + ".last", node("Add", x, linear(layer + ".contract", expanded, EXPANDED, WIDTH)));
        }
        return ModelProto.newBuilder()
                .setIrVersion(9)
                .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(style == Style.FUSED ? 20 : 14))
                .setGraph(graph.addOutput(declare(x, DataType.FLOAT)))
                .build();
    }

    private String attend(int layer, String x, String mask) {
        String queries = heads(layer + ".query", x, 0, 2, 1, 3);
        String keys = heads(layer + ".key", x, 0, 2, 3, 1);
        String scores = style == Style.FUSED
                ? node("MatMul", halfScaled(queries), halfScaled(keys))
                : node("Div", node("MatMul", queries, keys), scalar(Math.sqrt(HEAD_SIZE)));
        String weights = node("Softmax", node("Add", scores, mask));
        String context = node("MatMul", weights, heads(layer + ".value", x, 0, 2, 1, 3));
        return node("Reshape", node("Transpose", List.of(context), integers("perm", 0, 2, 1, 3)), longs(0, 0, WIDTH));
    }

    private String halfScaled(String x) {
        return node("Mul", x, node("Sqrt", scalar(1 / Math.sqrt(HEAD_SIZE))));
    }

    private String heads(String name, String x, long... order) {
        String shape = longs(0, 0, style == Style.FUSED ? -1 : HEADS, HEAD_SIZE);
        return node(
                "Transpose", List.of(node("Reshape", linear(name, x, WIDTH, WIDTH), shape)), integers("perm", order));
    }

    private String linear(String name, String x, int inputs, int outputs) {
        return node(
                "Add", vector(name + ".bias", outputs), node("MatMul", x, matrix(name + ".weights", inputs, outputs)));
    }

    private String gelu(String x) {
        if (style == Style.FUSED) {
            return node("Gelu", x);
        }
        String step = node("Add", node("Erf", node("Div", x, scalar(Math.sqrt(2)))), scalar(1));
        return node("Mul", node("Mul", x, step), scalar(0.5));
    }

    private String norm(String name, String x) {
        String scale = vector(name + ".scale", WIDTH);
        String shift = vector(name + ".shift", WIDTH);
        if (style == Style.FUSED) {
            return node(
                    "LayerNormalization",
                    List.of(x, scale, shift),
                    attribute("epsilon", AttributeType.FLOAT).setF(EPSILON));
        }
        String centred = node("Sub", x, mean(x));
        String spread = node("Sqrt", node("Add", mean(node("Pow", centred, scalar(2))), scalar(EPSILON)));
        return node("Add", node("Mul", node("Div", centred, spread), scale), shift);
    }

    private String mean(String x) {
        return node("ReduceMean", List.of(x), integers("axes", -1));
    }

    private String node(String operator, String... inputs) {
        return node(operator, List.of(inputs));
    }

    private String node(String operator, List<String> inputs, AttributeProto.Builder... attributes) {
        String name = "n" + graph.getNodeCount();
        NodeProto.Builder node =
                graph.addNodeBuilder().setOpType(operator).addAllInput(inputs).addOutput(name);
        Arrays.stream(attributes).forEach(node::addAttribute);
        return name;
    }

    private static AttributeProto.Builder attribute(String name, AttributeType type) {
        return AttributeProto.newBuilder().setName(name).setType(type);
    }

    private static AttributeProto.Builder integer(String name, long value) {
        return attribute(name, AttributeType.INT).setI(value);
    }

    private static AttributeProto.Builder integers(String name, long... values) {
        return attribute(name, AttributeType.INTS)
                .addAllInts(Arrays.stream(values).boxed().toList());
    }

    private String matrix(String name, int rows, int columns) {
        return floats(name, bert.tensor(name, rows, columns))
                .addDims(rows)
                .addDims(columns)
                .getName();
    }

    private String vector(String name, int length) {
        return floats(name, bert.tensor(name, 1, length)).addDims(length).getName();
    }

    private String scalar(double value) {
        return floats("c" + graph.getInitializerCount(), new float[] {(float) value})
                .getName();
    }

    private TensorProto.Builder floats(String name, float[] values) {
        TensorProto.Builder tensor = graph.addInitializerBuilder().setName(name).setDataType(DataType.FLOAT_VALUE);
        for (float value : values) {
            tensor.addFloatData(value);
        }
        return tensor;
    }

    private String longs(long... values) {
        return graph.addInitializerBuilder()
                .setName("i" + graph.getInitializerCount())
                .setDataType(DataType.INT64_VALUE)
                .addDims(values.length)
                .addAllInt64Data(Arrays.stream(values).boxed().toList())
                .getName();
    }

    private static ValueInfoProto.Builder declare(String name, DataType type) {
        ValueInfoProto.Builder value = ValueInfoProto.newBuilder().setName(name);
        value.getTypeBuilder().getTensorTypeBuilder().setElemType(type.getNumber());
        return value;
    }
}
