package io.accelport.langchain4j.internal.onnx;

import io.accelport.langchain4j.internal.onnx.Blocks.Applied;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Recognises one block of multi-head self-attention. */
final class AttentionReader {
    private static final List<Long> HEADS_FIRST = List.of(0L, 2L, 1L, 3L);
    private static final List<Long> HEADS_FIRST_TRANSPOSED = List.of(0L, 2L, 3L, 1L);

    /** What exporters turn the padding mask into an additive one with. A causal mask or a position bias needs more. */
    private static final List<String> MASK_OPERATORS = List.of(
            "Cast",
            "Concat",
            "ConstantOfShape",
            "Equal",
            "Expand",
            "Gather",
            "Mul",
            "Reshape",
            "Slice",
            "Sub",
            "Unsqueeze",
            "Where");

    private final Value input;
    private final int width;
    private int heads;
    private double scale = 1;

    private AttentionReader(Value input, int width) {
        this.input = input;
        this.width = width;
    }

    static Bert.Attention read(Value result, Value input, int width) {
        return new AttentionReader(input, width).read(result);
    }

    private Bert.Attention read(Value result) {
        Applied<Bert.Linear> output = Blocks.linear(result, width, width);
        Value joined = output.input().require("Reshape", "the joining of the heads");
        Value context = transposed(joined.input(0), HEADS_FIRST).require("MatMul", "the weighted sum of the values");
        Bert.Linear value = projection(context.input(1), HEADS_FIRST);

        Value softmax = context.input(0).require("Softmax", "the attention weights");
        long axis = softmax.intAttribute("axis", -1);
        softmax.check(axis == -1 || axis == 3, "a softmax over the keys");
        Value scores = unscaled(unmasked(softmax.input(0))).require("MatMul", "the product of queries and keys");
        Bert.Linear query = projection(unscaled(scores.input(0)), HEADS_FIRST);
        Bert.Linear key = projection(unscaled(scores.input(1)), HEADS_FIRST_TRANSPOSED);
        return new Bert.Attention(heads, (float) scale, query, key, value, output.block());
    }

    private Bert.Linear projection(Value perHead, List<Long> order) {
        Value split = transposed(perHead, order).require("Reshape", "the split into heads");
        Applied<Bert.Linear> linear = Blocks.linear(split.input(0), width, width);
        linear.input().check(linear.input().isSameAs(input), "the input of the layer");
        int count = headsOf(split.input(1));
        split.check(heads == 0 || heads == count, "a split into " + heads + " heads");
        heads = count;
        return linear.block();
    }

    private static Value transposed(Value result, List<Long> order) {
        result.require("Transpose", "a transposition of the heads");
        result.check(result.intsAttribute("perm").equals(order), "a transposition by " + order);
        return result.input(0);
    }

    /** The shape is (texts, tokens, heads, head size), where either of the last two may be -1. */
    private int headsOf(Value shape) {
        List<Long> lastTwo = shape.isConstant()
                ? shape.longs().stream().skip(2).toList()
                : shape.require("Concat", "the shape of the heads").inputs().stream()
                        .skip(2)
                        .map(size -> (long) (size.is("Unsqueeze") ? size.input(0) : size).number())
                        .toList();
        shape.check(lastTwo.size() == 2 && !lastTwo.contains(0L), "a shape of four dimensions");
        long count = lastTwo.get(0) > 0 ? lastTwo.get(0) : width / lastTwo.get(1);
        shape.check(
                count > 0 && width % count == 0 && (lastTwo.get(1) == -1 || count * lastTwo.get(1) == width),
                "heads that divide " + width + " columns");
        return (int) count;
    }

    /** Texts are never padded here, so the padding mask has no effect. */
    private static Value unmasked(Value masked) {
        if (!masked.is("Add")) {
            return masked;
        }
        Value.Operands sum = masked.operands(
                term -> Stream.concat(Stream.of(term), term.inputs().stream()).anyMatch(part -> part.is("MatMul")));
        Set<String> seen = new HashSet<>();
        Deque<Value> parts = new ArrayDeque<>(List.of(sum.other()));
        while (!parts.isEmpty()) {
            Value part = parts.remove();
            if (seen.add(part.name()) && !part.is("Shape")) {
                boolean small = part.isConstant() && part.dimensions().stream().allMatch(size -> size <= 4);
                part.check(
                        small
                                || part.isInput("attention_mask")
                                || MASK_OPERATORS.stream().anyMatch(part::is),
                        "a mask that is made from the input 'attention_mask' alone");
                parts.addAll(part.inputs());
            }
        }
        sum.other().check(seen.contains("attention_mask"), "a mask that is made from the input 'attention_mask'");
        return sum.chosen();
    }

    /** Exporters scale the scores, the queries, or both queries and keys. */
    private Value unscaled(Value scaled) {
        if (!scaled.is("Div") && !scaled.is("Mul")) {
            return scaled;
        }
        double factor = evaluate(scaled.input(1), 0);
        scale *= scaled.is("Div") ? 1 / factor : factor;
        return scaled.input(0);
    }

    private double evaluate(Value factor, int depth) {
        if (factor.isConstant()) {
            return factor.number();
        }
        factor.check(depth < 8, "a constant factor on the scores");
        if (factor.is("Sqrt")) {
            return Math.sqrt(evaluate(factor.input(0), depth + 1));
        }
        if (factor.is("Div")) {
            return evaluate(factor.input(0), depth + 1) / evaluate(factor.input(1), depth + 1);
        }
        if (factor.is("Cast")) {
            return evaluate(factor.input(0), depth + 1);
        }
        factor.check(
                factor.is("Slice")
                        && factor.input(0).is("Shape")
                        && factor.input(1).isNumber(-1),
                "a constant factor on the scores");
        projection(factor.input(0).input(0), HEADS_FIRST);
        return (double) width / heads;
    }
}
