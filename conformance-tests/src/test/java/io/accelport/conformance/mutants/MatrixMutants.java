package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.kernel.Gemm;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;

/** Faults in matrix products. */
final class MatrixMutants {
    private static final int GEMM = 3;
    private static final int C = 6;

    static final List<Mutant> ALL = List.of(
            mutant("X1", "a library without a name", "it is blank", faults -> faults.replace("library", call -> " ")),
            mutant(
                    "X2",
                    "single precision that is really TF32",
                    "m=1, n=1, k=1",
                    rounding(MatrixMutants::tenBits, value -> value)),
            mutant(
                    "X2",
                    "a transposition that is ignored",
                    "m=5, n=7, k=3, A transposed",
                    changed((gemm, copy) -> Gemm.builder(gemm.m(), gemm.n(), gemm.k())
                            .transpose(false, gemm.b().isTransposed()))),
            mutant(
                    "X3",
                    "a result that is always dense",
                    "row 1, column 0",
                    changed((gemm, copy) -> copy.leadingDimensions(
                            gemm.a().leadingDimension(), gemm.b().leadingDimension(), gemm.n()))),
            mutant(
                    "X3",
                    "a result that is cleared from end to end",
                    "to write only the elements of C",
                    faults -> faults.before(
                            "gemm",
                            call -> call.sound()
                                    .memory()
                                    .fill(
                                            0,
                                            call.number(1),
                                            call.number(C),
                                            gemmOf(call).c().bytes(),
                                            (byte) 0))),
            mutant(
                    "X4",
                    "a beta of 0 that multiplies C",
                    "is NaN",
                    changed((gemm, copy) -> copy.beta(gemm.beta() == 0 ? Float.MIN_VALUE : gemm.beta()))),
            mutant("X4", "an alpha that is ignored", "m=6, n=10, k=9", changed((gemm, copy) -> copy.alpha(1))),
            mutant(
                    "X5",
                    "strides that are ignored",
                    "A transposed, batch of 3",
                    changed((gemm, copy) -> copy.batch(gemm.batchCount()))),
            mutant("X6", "sums in half precision", "FLOAT16 product", rounding(value -> value, MatrixMutants::tenBits)),
            mutant(
                    "X7",
                    "a product that ignores its stream",
                    "to match one in double precision",
                    faults -> faults.replace("gemm", Call::jumpTheQueue)),
            mutant(
                    "X8",
                    "products that lose each other's arguments",
                    "to match one in double precision",
                    faults -> StreamMutants.keepOnlyFirstThread(faults, "gemm")),
            mutant(
                    "X9",
                    "a successor that knows only its own handles",
                    "unknown handle",
                    faults -> faults.before("gemm", call -> Mutant.refuseIf(call.generation() > 0, "unknown handle"))));

    private MatrixMutants() {}

    /** Keeps the ten bits of fraction that TF32 and FLOAT16 have. */
    private static double tenBits(double value) {
        return Float.intBitsToFloat((Float.floatToIntBits((float) value) + 0x1000) & ~0x1fff);
    }

    private static Gemm gemmOf(Call call) {
        return (Gemm) call.arguments()[GEMM];
    }

    private static Consumer<Faults> changed(BiFunction<Gemm, Gemm.Builder, Gemm.Builder> change) {
        return faults -> faults.replace("gemm", call -> {
            Gemm gemm = gemmOf(call);
            Gemm.Builder copy = Gemm.builder(gemm.m(), gemm.n(), gemm.k())
                    .type(gemm.type())
                    .transpose(gemm.a().isTransposed(), gemm.b().isTransposed())
                    .alpha(gemm.alpha())
                    .beta(gemm.beta())
                    .leadingDimensions(
                            gemm.a().leadingDimension(),
                            gemm.b().leadingDimension(),
                            gemm.c().leadingDimension())
                    .batch(
                            gemm.batchCount(),
                            gemm.a().stride(),
                            gemm.b().stride(),
                            gemm.c().stride());
            return call.with(GEMM, change.apply(gemm, copy).build()).proceed();
        });
    }

    private static Consumer<Faults> rounding(DoubleUnaryOperator factor, DoubleUnaryOperator sum) {
        return faults -> faults.instead(
                "gemm",
                call -> new TestProducts(new HostSide(call.sound()), factor, sum)
                        .gemm(
                                0,
                                call.number(1),
                                call.number(2),
                                gemmOf(call),
                                call.number(4),
                                call.number(5),
                                call.number(C)));
    }
}
