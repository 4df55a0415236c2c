package io.accelport.langchain4j.internal.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import com.google.protobuf.InvalidProtocolBufferException;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The tensors of an ONNX file, by name. */
final class OnnxGraph {
    private static final Set<String> QUANTIZED =
            Set.of("DynamicQuantizeLinear", "DequantizeLinear", "MatMulInteger", "MatMulNBits", "QLinearMatMul");

    private final String file;
    private final Map<String, Value> values = new HashMap<>();
    private final String output;

    OnnxGraph(InputStream bytes, String file) throws IOException {
        this.file = file;
        GraphProto graph = parse(bytes);
        output = graph.getOutput(0).getName();
        graph.getInputList().forEach(input -> define(new Value(this, input.getName(), null, null)));
        // Old exporters list the weights among the inputs too.
        graph.getInitializerList().forEach(tensor -> define(new Value(this, tensor.getName(), null, tensor)));
        graph.getNodeList().forEach(this::add);
    }

    private GraphProto parse(InputStream bytes) throws IOException {
        try {
            GraphProto graph = ModelProto.parseFrom(bytes).getGraph();
            if (graph.getOutputCount() > 0) {
                return graph;
            }
        } catch (InvalidProtocolBufferException e) {
            throw refuse("it is not an ONNX file, or only a part of one");
        }
        throw refuse("it holds no ONNX graph");
    }

    /** ONNX defines each name once and before its uses, so checking that rules out cycles. */
    private void add(NodeProto node) {
        if (QUANTIZED.contains(node.getOpType())) {
            throw refuse("it is quantized (" + node.getOpType() + "), and only 32-bit FLOAT weights are supported");
        }
        node.getInputList().stream().filter(input -> !input.isEmpty()).forEach(this::value);
        for (String name : node.getOutputList()) {
            if (!name.isEmpty() && values.put(name, resultOf(node, name)) != null) {
                throw refuse("it defines the tensor '" + name + "' twice");
            }
        }
    }

    private Value resultOf(NodeProto node, String name) {
        Value result = new Value(this, name, node, null);
        if (result.is("Identity")) {
            return result.input(0);
        }
        TensorProto constant = result.is("Constant")
                ? result.attribute("value").map(AttributeProto::getT).orElse(null)
                : null;
        return constant == null ? result : new Value(this, name, null, constant);
    }

    private void define(Value value) {
        values.put(value.name(), value);
    }

    /** Returns the first output, which is the one that LangChain4j pools. */
    Value output() {
        return value(output);
    }

    Value value(String name) {
        Value value = values.get(name);
        if (value == null) {
            throw refuse("it uses the tensor '" + name + "' before defining it");
        }
        return value;
    }

    BadArgumentException refuse(String reason) {
        return new BadArgumentException("Cannot run " + file + ": " + reason + ".");
    }
}
