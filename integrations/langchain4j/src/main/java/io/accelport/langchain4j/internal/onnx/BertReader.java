package io.accelport.langchain4j.internal.onnx;

import io.accelport.langchain4j.internal.onnx.Blocks.Applied;
import java.io.IOException;
import java.io.InputStream;
import java.nio.FloatBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Recognises a BERT encoder by following its graph back from the output. The names of weights play no part, and every
 * operation on the way must be the expected one, so a model that only resembles BERT is refused and not miscomputed.
 */
public final class BertReader {
    private BertReader() {}

    /**
     * Reads a model.
     *
     * @param file the name to use in errors
     * @throws io.accelport.spi.BadArgumentException if the bytes are anything but a BERT encoder with float weights
     */
    public static Bert read(InputStream bytes, String file) throws IOException {
        Applied<Bert.Norm> norm = Blocks.norm(new OnnxGraph(bytes, file).output());
        int width = norm.block().scale().remaining();
        Deque<Bert.Layer> layers = new ArrayDeque<>();
        while (norm.input().inputs().stream().anyMatch(Blocks::isLinear)) {
            Applied<Bert.Layer> layer = layer(norm, width);
            layers.addFirst(layer.block());
            norm = Blocks.norm(layer.input(), width);
        }
        norm.input().check(!layers.isEmpty(), "the residual sum of a layer");
        return withEmbeddings(norm, width, List.copyOf(layers));
    }

    private static Applied<Bert.Layer> layer(Applied<Bert.Norm> outputNorm, int width) {
        Value.Operands output = residualSum(outputNorm.input());
        Applied<Bert.Linear> contract = Blocks.linear(output.chosen());
        Value activation = contract.input();
        Applied<Bert.Linear> expand =
                Blocks.linear(Blocks.gelu(activation), width, contract.block().inputs());
        output.chosen().check(contract.block().outputs() == width, "a projection to " + width + " columns");
        output.other().check(output.other().isSameAs(expand.input()), "the input of the feed-forward block");

        Applied<Bert.Norm> attentionNorm = Blocks.norm(expand.input(), width);
        Value.Operands attended = residualSum(attentionNorm.input());
        Bert.Attention attention = AttentionReader.read(attended.chosen(), attended.other(), width);
        return new Applied<>(
                new Bert.Layer(attention, attentionNorm.block(), expand.block(), contract.block(), outputNorm.block()),
                attended.other());
    }

    private static Value.Operands residualSum(Value sum) {
        return sum.require("Add", "a residual sum").operands(Blocks::isLinear);
    }

    private static Bert withEmbeddings(Applied<Bert.Norm> norm, int width, List<Bert.Layer> layers) {
        Value sum = norm.input().require("Add", "the sum of the embeddings");
        List<Value> lookups = new ArrayList<>();
        for (Value term : sum.inputs()) {
            lookups.addAll(term.is("Add") ? term.inputs() : List.of(term));
        }
        for (Value lookup : lookups) {
            lookup.require("Gather", "an embedding");
            List<Long> table = lookup.input(0).dimensions();
            lookup.check(
                    lookup.intAttribute("axis", 0) == 0
                            && table.size() == 2
                            && table.get(0) > 0
                            && table.get(1) == width,
                    "a table with rows of " + width + " values");
        }
        FloatBuffer words = take(lookups, index -> index.isInput("input_ids"))
                .orElseThrow(() -> sum.unexpected("an embedding of the input 'input_ids'"));
        FloatBuffer tokenType = take(lookups, BertReader::isTokenType).orElse(FloatBuffer.allocate(width));
        FloatBuffer positions = take(lookups, BertReader::countsFromZero)
                .orElseThrow(() -> (lookups.isEmpty() ? sum : lookups.get(0).input(1))
                        .unexpected("position embeddings that are numbered from 0"));
        sum.check(lookups.isEmpty(), "only word, position and token type embeddings");
        return new Bert(width, words, positions, tokenType.slice(0, width), norm.block(), layers);
    }

    /** Removes the lookup whose index passes a test, and returns its table. */
    private static Optional<FloatBuffer> take(List<Value> lookups, Predicate<Value> test) {
        for (int i = 0; i < lookups.size(); i++) {
            if (test.test(unshaped(lookups.get(i).input(1)))) {
                return Optional.of(lookups.remove(i).input(0).floats());
            }
        }
        return Optional.empty();
    }

    /** A model that is exported without the input has zeros in its place. */
    private static boolean isTokenType(Value index) {
        return index.isInput("token_type_ids")
                || (isPrefixOfConstant(index) && index.input(0).longs().stream().allMatch(type -> type == 0));
    }

    private static boolean countsFromZero(Value index) {
        if (index.is("Range")) {
            return index.input(0).isNumber(0) && index.input(2).isNumber(1);
        }
        if (!isPrefixOfConstant(index)) {
            return false;
        }
        long expected = 0;
        for (long position : index.input(0).longs()) {
            if (position != expected++) {
                return false;
            }
        }
        return true;
    }

    private static boolean isPrefixOfConstant(Value index) {
        return index.is("Slice")
                && index.input(0).isConstant()
                && unshaped(index.input(1)).isNumber(0)
                && (index.inputs().size() < 5 || unshaped(index.input(4)).isNumber(1));
    }

    private static Value unshaped(Value index) {
        Value inner = index;
        while (inner.is("Expand") || inner.is("Unsqueeze") || inner.is("Cast")) {
            inner = inner.input(0);
        }
        return inner;
    }
}
