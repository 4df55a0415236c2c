package io.accelport.langchain4j.internal.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import io.accelport.spi.BadArgumentException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor of a graph: a constant, the result of a node, or an input. Asking it for something that it is not refuses the
 * file, with the node's name.
 */
record Value(
        OnnxGraph graph,
        String name,
        @Nullable NodeProto node,
        @Nullable TensorProto constant) {
    boolean is(String operator) {
        return node != null
                && node.getOpType().equals(operator)
                && (node.getDomain().isEmpty() || node.getDomain().equals("ai.onnx"));
    }

    boolean isConstant() {
        return constant != null;
    }

    boolean isInput(String inputName) {
        return node == null && constant == null && name.equals(inputName);
    }

    Value require(String operator, String role) {
        check(is(operator), role + " (" + operator + ")");
        return this;
    }

    void check(boolean condition, String expected) {
        if (!condition) {
            throw unexpected(expected);
        }
    }

    BadArgumentException unexpected(String expected) {
        return graph.refuse("it has " + this + " where a BERT encoder has " + expected);
    }

    List<Value> inputs() {
        return node == null
                ? List.of()
                : node.getInputList().stream()
                        .filter(input -> !input.isEmpty())
                        .map(graph::value)
                        .toList();
    }

    Value input(int index) {
        List<Value> inputs = inputs();
        check(index < inputs.size(), "a node with at least " + (index + 1) + " inputs");
        return inputs.get(index);
    }

    /** The operands of a commutative node. */
    record Operands(Value chosen, Value other) {}

    /** Returns the two operands, the one that passes a test first. If neither does, the order is the file's. */
    Operands operands(Predicate<Value> test) {
        Value left = input(0);
        Value right = input(1);
        return !test.test(left) && test.test(right) ? new Operands(right, left) : new Operands(left, right);
    }

    Optional<AttributeProto> attribute(String attributeName) {
        return node == null
                ? Optional.empty()
                : node.getAttributeList().stream()
                        .filter(attribute -> attribute.getName().equals(attributeName))
                        .findFirst();
    }

    long intAttribute(String attributeName, long otherwise) {
        return attribute(attributeName).map(AttributeProto::getI).orElse(otherwise);
    }

    List<Long> intsAttribute(String attributeName) {
        return attribute(attributeName).map(AttributeProto::getIntsList).orElse(List.of());
    }

    List<Long> dimensions() {
        return tensor().getDimsList();
    }

    FloatBuffer floats() {
        TensorProto tensor = tensor();
        if (tensor.getDataType() != TensorProto.DataType.FLOAT_VALUE) {
            throw graph.refuse(this + " holds " + TensorProto.DataType.forNumber(tensor.getDataType())
                    + " values, and only 32-bit FLOAT weights are supported");
        }
        FloatBuffer values;
        if (tensor.hasRawData()) {
            values = rawData().asFloatBuffer();
        } else {
            values = FloatBuffer.allocate(tensor.getFloatDataCount());
            IntStream.range(0, values.capacity()).forEach(i -> values.put(i, tensor.getFloatData(i)));
        }
        double declared = dimensions().stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
        if (values.remaining() != declared) {
            throw graph.refuse(
                    this + " has the shape " + dimensions() + " but holds " + values.remaining() + " values");
        }
        return values;
    }

    List<Long> longs() {
        check(tensor().getDataType() == TensorProto.DataType.INT64_VALUE, "64-bit integers");
        ByteBuffer raw = rawData();
        return tensor().hasRawData()
                ? LongStream.generate(raw::getLong)
                        .limit(raw.remaining() / Long.BYTES)
                        .boxed()
                        .toList()
                : tensor().getInt64DataList();
    }

    /** Returns the one number of a constant. */
    double number() {
        if (tensor().getDataType() == TensorProto.DataType.INT64_VALUE) {
            check(longs().size() == 1, "one number");
            return (double) longs().get(0);
        }
        check(floats().remaining() == 1, "one number");
        return floats().get(0);
    }

    /** Tells whether this is a constant that is the given number, to a float's precision. */
    boolean isNumber(double expected) {
        return isConstant()
                && dimensions().stream().allMatch(size -> size == 1)
                && Math.abs(number() - expected) <= 1e-6 * Math.abs(expected);
    }

    private TensorProto tensor() {
        if (constant == null) {
            throw unexpected("a constant");
        }
        if (constant.getDataLocation() == TensorProto.DataLocation.EXTERNAL) {
            throw graph.refuse(this + " is stored in another file; export the model with its weights inside");
        }
        return constant;
    }

    private ByteBuffer rawData() {
        return tensor().getRawData().asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    boolean isSameAs(Value other) {
        return name.equals(other.name);
    }

    @Override
    public String toString() {
        if (node == null) {
            return (constant == null ? "the input '" : "the constant '") + name + "'";
        }
        return "the " + node.getOpType() + " node '" + (node.getName().isEmpty() ? name : node.getName()) + "'";
    }
}
