package io.accelport.langchain4j.internal.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;

/** Recognises layer normalisations, projections and GELU from their results, as one operator or spelled out. */
final class Blocks {
    private static final String NORM = "a layer normalisation";
    private static final String GELU = "the exact GELU";
    private static final float DEFAULT_EPSILON = 1e-5f;

    /** A block, and the tensor that it is applied to. */
    record Applied<T>(T block, Value input) {}

    private Blocks() {}

    static Applied<Bert.Norm> norm(Value result, int width) {
        Applied<Bert.Norm> norm = norm(result);
        result.check(norm.block().scale().remaining() == width, NORM + " of " + width + " columns");
        return norm;
    }

    static Applied<Bert.Norm> norm(Value result) {
        if (result.is("LayerNormalization")) {
            result.check(isLastOfThree(result.intAttribute("axis", -1)), NORM + " over the last axis");
            float epsilon =
                    result.attribute("epsilon").map(AttributeProto::getF).orElse(DEFAULT_EPSILON);
            return new Applied<>(norm(result.input(1), result.input(2), epsilon), result.input(0));
        }
        result.check(result.is("Add"), NORM);
        Value.Operands shifted = result.operands(Value::isConstant);
        Value.Operands scaled = shifted.other().require("Mul", NORM).operands(Value::isConstant);
        Value quotient = scaled.other().require("Div", NORM);
        Value centred = quotient.input(0).require("Sub", NORM);
        Value input = centred.input(0);
        centred.check(meanOf(centred.input(1)).isSameAs(input), NORM);

        Value root = quotient.input(1).require("Sqrt", NORM);
        Value.Operands variance = root.input(0).require("Add", NORM).operands(Value::isConstant);
        Value square = meanOf(variance.other()).require("Pow", NORM);
        square.check(square.input(0).isSameAs(centred) && square.input(1).isNumber(2), NORM);
        float epsilon = (float) variance.chosen().number();
        return new Applied<>(norm(scaled.chosen(), shifted.chosen(), epsilon), input);
    }

    private static Bert.Norm norm(Value scale, Value shift, float epsilon) {
        int width = scale.floats().remaining();
        return new Bert.Norm(vector(scale, width), vector(shift, width), epsilon);
    }

    private static Value meanOf(Value mean) {
        mean.require("ReduceMean", NORM);
        List<Long> axes = mean.inputs().size() > 1 ? mean.input(1).longs() : mean.intsAttribute("axes");
        mean.check(axes.size() == 1 && isLastOfThree(axes.get(0)), "a mean over the last axis");
        return mean.input(0);
    }

    private static boolean isLastOfThree(long axis) {
        return axis == -1 || axis == 2;
    }

    static boolean isLinear(Value result) {
        return result.is("Add") && result.inputs().stream().anyMatch(input -> input.is("MatMul"));
    }

    static Applied<Bert.Linear> linear(Value result, int inputs, int outputs) {
        Applied<Bert.Linear> linear = linear(result);
        result.check(
                linear.block().inputs() == inputs && linear.block().outputs() == outputs,
                "a projection from " + inputs + " to " + outputs + " columns");
        return linear;
    }

    static Applied<Bert.Linear> linear(Value result) {
        Value.Operands sum = result.require("Add", "a projection's bias").operands(Value::isConstant);
        Value product = sum.other().require("MatMul", "a projection");
        Value weights = product.input(1);
        FloatBuffer values = weights.floats();
        List<Long> shape = weights.dimensions();
        weights.check(shape.size() == 2 && shape.get(0) > 0 && shape.get(1) > 0, "a matrix");
        int outputs = shape.get(1).intValue();
        return new Applied<>(
                new Bert.Linear(shape.get(0).intValue(), outputs, values, vector(sum.chosen(), outputs)),
                product.input(0));
    }

    private static FloatBuffer vector(Value constant, int length) {
        constant.check(
                length > 0 && constant.dimensions().equals(List.of((long) length)),
                "a vector of " + length + " values");
        return constant.floats();
    }

    /** Returns the {@code x} of {@code 0.5 * x * (1 + erf(x / sqrt(2)))}, whose factors may come in any order. */
    static Value gelu(Value result) {
        if (result.is("Gelu")) {
            result.check(
                    result.attribute("approximate").stream()
                            .allMatch(mode -> mode.getS().toStringUtf8().equals("none")),
                    GELU);
            return result.input(0);
        }
        result.check(result.is("Mul"), GELU);
        Value.Operands product = result.operands(factor -> factor.is("Mul"));
        List<Value> factors = new ArrayList<>(product.chosen().inputs());
        factors.add(product.other());
        result.check(product.chosen().is("Mul") && factors.size() == 3, GELU);
        result.check(factors.removeIf(factor -> factor.isNumber(0.5)) && factors.size() == 2, GELU);

        int at = isLinear(factors.get(0)) ? 0 : 1;
        Value input = factors.get(at);
        Value.Operands sum = factors.get(1 - at).require("Add", GELU).operands(term -> term.isNumber(1));
        Value argument = sum.other().require("Erf", GELU).input(0);
        argument.check(
                sum.chosen().isNumber(1)
                        && (argument.is("Div") || argument.is("Mul"))
                        && argument.input(0).isSameAs(input)
                        && argument.input(1).isNumber(Math.sqrt(argument.is("Div") ? 2 : 0.5)),
                GELU);
        return input;
    }
}
