package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rules.SubsetProgram.Word;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.stream.Collectors;

/** The programs for the portable subset's functions. Each is compared with Java's, in double precision. */
public final class FunctionPrograms {
    private static final int ITEMS = 32;

    /** OpenCL allows up to 16 units in the last place, and leaves the native functions open. */
    private static final double CLOSE = 4e-6;

    private static final double ROUGH = 1e-3;

    /** An expression in {@code x}, from 0.02 to 0.95, and {@code y}, a multiple of a quarter from -4 to 3.75. */
    private record Real(String code, DoubleBinaryOperator value) {}

    /** An expression in the {@code int}s {@code a} and {@code b}, which are {@code u} and {@code v} as {@code uint}s. */
    private record Whole(String code, IntBinaryOperator value) {}

    private static final List<Real> REALS = List.of(
            new Real("sqrt(x)", (x, y) -> Math.sqrt(x)),
            new Real("rsqrt(x)", (x, y) -> 1 / Math.sqrt(x)),
            new Real("cbrt(y)", (x, y) -> Math.cbrt(y)),
            new Real("exp(y)", (x, y) -> Math.exp(y)),
            new Real("exp2(y)", (x, y) -> Math.pow(2, y)),
            new Real("exp10(y)", (x, y) -> Math.pow(10, y)),
            new Real("expm1(x)", (x, y) -> Math.expm1(x)),
            new Real("log(x)", (x, y) -> Math.log(x)),
            new Real("log2(x)", (x, y) -> Math.log(x) / Math.log(2)),
            new Real("log10(x)", (x, y) -> Math.log10(x)),
            new Real("log1p(x)", (x, y) -> Math.log1p(x)),
            new Real("pow(x, y)", Math::pow),
            new Real("sin(y)", (x, y) -> Math.sin(y)),
            new Real("cos(y)", (x, y) -> Math.cos(y)),
            new Real("tan(x)", (x, y) -> Math.tan(x)),
            new Real("asin(x)", (x, y) -> Math.asin(x)),
            new Real("acos(x)", (x, y) -> Math.acos(x)),
            new Real("atan(y)", (x, y) -> Math.atan(y)),
            new Real("atan2(x, y)", Math::atan2),
            new Real("sinh(y)", (x, y) -> Math.sinh(y)),
            new Real("cosh(y)", (x, y) -> Math.cosh(y)),
            new Real("tanh(y)", (x, y) -> Math.tanh(y)),
            new Real("erf(x)", (x, y) -> erf(x)),
            new Real("erfc(x)", (x, y) -> 1 - erf(x)),
            new Real("fabs(y)", (x, y) -> Math.abs(y)),
            new Real("floor(y)", (x, y) -> Math.floor(y)),
            new Real("ceil(y)", (x, y) -> Math.ceil(y)),
            new Real("round(y)", (x, y) -> Math.signum(y) * Math.floor(Math.abs(y) + 0.5)),
            new Real("rint(y)", (x, y) -> Math.rint(y)),
            new Real("trunc(y)", (x, y) -> (int) y),
            new Real("fmin(x, y)", Math::min),
            new Real("fmax(x, y)", Math::max),
            new Real("fmax(NAN, y)", (x, y) -> y),
            new Real("min(x, y)", Math::min),
            new Real("max(x, y)", Math::max),
            new Real("fmod(y, 1.5f)", (x, y) -> y % 1.5),
            new Real("fma(x, y, 2.0f)", (x, y) -> x * y + 2),
            new Real("mad(x, y, 2.0f)", (x, y) -> x * y + 2),
            new Real("hypot(x, y)", Math::hypot),
            new Real("copysign(x, y)", Math::copySign),
            new Real("clamp(y, -1.0f, x)", (x, y) -> Math.min(Math.max(y, -1), x)),
            new Real("mix(2.0f, y, x)", (x, y) -> 2 + (y - 2) * x),
            new Real("sign(y)", (x, y) -> Math.signum(y)),
            new Real("step(1.0f, y)", (x, y) -> y < 1 ? 0 : 1),
            new Real("(float)isnan(sqrt(y))", (x, y) -> y < 0 ? 1 : 0),
            new Real("(float)isinf(y < 0 ? -INFINITY : FLT_MAX)", (x, y) -> y < 0 ? 1 : 0),
            new Real("(float)isfinite(y < 0 ? NAN : FLT_MIN)", (x, y) -> y < 0 ? 0 : 1),
            new Real("asinh(x)", (x, y) -> Math.log(x + Math.hypot(x, 1))),
            new Real("acosh(2 + x)", (x, y) -> Math.log(2 + x + Math.sqrt((2 + x) * (2 + x) - 1))),
            new Real("atanh(x)", (x, y) -> Math.log((1 + x) / (1 - x)) / 2),
            new Real("sinpi(y)", (x, y) -> Math.sin(Math.PI * y)),
            new Real("cospi(y)", (x, y) -> Math.cos(Math.PI * y)),
            new Real("tgamma(1 + x) / tgamma(x)", (x, y) -> x),
            new Real("fdim(y, x)", (x, y) -> Math.max(y - x, 0)),
            new Real("remainder(y, 1.5f)", (x, y) -> Math.IEEEremainder(y, 1.5)),
            new Real("pown(y, 3)", (x, y) -> y * y * y),
            new Real("powr(x, y)", Math::pow),
            new Real("ldexp(y, 5)", (x, y) -> 32 * y),
            new Real("(float)ilogb(x)", (x, y) -> Math.getExponent(x)),
            new Real("smoothstep(0.0f, 1.0f, x)", (x, y) -> x * x * (3 - 2 * x)),
            new Real("degrees(y)", (x, y) -> Math.toDegrees(y)),
            new Real("radians(y)", (x, y) -> Math.toRadians(y)),
            new Real("select(x, y, y < 0)", (x, y) -> y < 0 ? y : x),
            new Real("(float)signbit(y)", (x, y) -> y < 0 ? 1 : 0),
            new Real("convert_float(convert_int(y))", (x, y) -> (int) y),
            new Real("(float)convert_int_rte(y)", (x, y) -> Math.rint(y)),
            new Real("(float)convert_int_rtn(y)", (x, y) -> Math.floor(y)),
            new Real("(float)convert_int_rtp(y)", (x, y) -> Math.ceil(y)),
            new Real("(float)convert_char_sat(100 * y)", (x, y) -> Math.min(Math.max(100 * y, -128), 127)),
            new Real("M_PI_F * x", (x, y) -> Math.PI * x),
            new Real("x / FLT_EPSILON", (x, y) -> x * 0x1p23),
            new Real("native_exp(y)", (x, y) -> Math.exp(y)),
            new Real("native_log(x)", (x, y) -> Math.log(x)),
            new Real("native_sqrt(x)", (x, y) -> Math.sqrt(x)),
            new Real("native_rsqrt(x)", (x, y) -> 1 / Math.sqrt(x)),
            new Real("native_sin(x)", (x, y) -> Math.sin(x)),
            new Real("native_cos(x)", (x, y) -> Math.cos(x)),
            new Real("native_divide(y, x)", (x, y) -> y / x),
            new Real("native_recip(x)", (x, y) -> 1 / x));

    private static final List<Whole> WHOLES = List.of(
            new Whole("min(a, b)", Math::min),
            new Whole("max(a, b)", Math::max),
            new Whole("min(u, v)", (a, b) -> Integer.compareUnsigned(a, b) < 0 ? a : b),
            new Whole("max(u, v)", (a, b) -> Integer.compareUnsigned(a, b) > 0 ? a : b),
            new Whole("min((long)a * 4, (long)b) >> 8", (a, b) -> (int) (Math.min(4L * a, b) >> 8)),
            new Whole("abs(a / 2)", (a, b) -> Math.abs(a / 2)),
            new Whole("clamp(a, -1000000000, 5)", (a, b) -> Math.min(Math.max(a, -1_000_000_000), 5)),
            new Whole("clz(u >> (v % 32))", (a, b) -> Integer.numberOfLeadingZeros(a >>> b)),
            new Whole("clz((ulong)u)", (a, b) -> Long.numberOfLeadingZeros(Integer.toUnsignedLong(a))),
            new Whole("popcount(u)", (a, b) -> Integer.bitCount(a)),
            new Whole("popcount((long)a)", (a, b) -> Long.bitCount((long) a)),
            new Whole("mul_hi(a, b)", (a, b) -> (int) (((long) a * b) >> 32)),
            new Whole("mul_hi(u, v)", (a, b) -> (int) ((Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b)) >>> 32)),
            new Whole("mul24(a >> 18, b >> 18)", (a, b) -> (a >> 18) * (b >> 18)),
            new Whole("mad24(a >> 18, b >> 18, 7)", (a, b) -> (a >> 18) * (b >> 18) + 7),
            new Whole("rotate(u, v)", Integer::rotateLeft),
            new Whole("as_int((float)(a >> 10))", (a, b) -> Float.floatToRawIntBits((float) (a >> 10))),
            new Whole("as_uint(-as_float(u >> 3 | 0x20000000u))", (a, b) -> (a >>> 3) | 0xa0000000),
            new Whole("abs_diff(a, b)", (a, b) -> (int) Math.abs((long) a - b)),
            new Whole("add_sat(a, b)", (a, b) -> saturated((long) a + b)),
            new Whole("sub_sat(a, b)", (a, b) -> saturated((long) a - b)),
            new Whole("add_sat(u, v)", (a, b) -> Integer.compareUnsigned(a + b, a) < 0 ? -1 : a + b),
            new Whole("sub_sat(u, v)", (a, b) -> Integer.compareUnsigned(a, b) < 0 ? 0 : a - b),
            new Whole("hadd(a, b)", (a, b) -> (int) (((long) a + b) >> 1)),
            new Whole("rhadd(a, b)", (a, b) -> (int) (((long) a + b + 1) >> 1)),
            new Whole("mad_hi(a >> 1, b, 7)", (a, b) -> (int) (((long) (a >> 1) * b) >> 32) + 7),
            new Whole("select(a, b, a < b)", Math::max),
            new Whole("bitselect(u, v, 0xff00u)", (a, b) -> (a & ~0xff00) | (b & 0xff00)),
            new Whole("convert_uchar_sat(a >> 22)", (a, b) -> Math.min(Math.max(a >> 22, 0), 255)),
            new Whole("convert_int_sat(u)", (a, b) -> saturated(Integer.toUnsignedLong(a))),
            new Whole("a < 0 ? INT_MIN : INT_MAX", (a, b) -> a < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE),
            new Whole("UINT_MAX - u", (a, b) -> ~a));

    private FunctionPrograms() {}

    public static SubsetProgram maths() {
        List<Integer> input = new ArrayList<>();
        List<Word> output = new ArrayList<>();
        for (int item = 0; item < ITEMS; item++) {
            float x = 0.02f + 0.03f * item;
            float y = 0.25f * item - 4;
            input.addAll(List.of(Float.floatToRawIntBits(x), Float.floatToRawIntBits(y)));
            for (Real real : REALS) {
                output.add(Word.about(
                        real.code() + " for x = " + x + " and y = " + y,
                        real.value().applyAsDouble(x, y),
                        real.code().startsWith("native_") ? ROUGH : CLOSE));
            }
        }
        return program(
                "maths",
                "float x = as_float(in[0]), y = as_float(in[1]);",
                REALS.stream().map(real -> "as_uint(" + real.code() + ")").toList(),
                input,
                output);
    }

    public static SubsetProgram integers() {
        List<Integer> input = new ArrayList<>(List.of(0, 0, -1, 32, Integer.MIN_VALUE, Integer.MAX_VALUE));
        input.addAll(LanguagePrograms.random(2 * ITEMS - input.size()));
        List<Word> output = new ArrayList<>();
        for (int item = 0; item < ITEMS; item++) {
            int a = input.get(2 * item);
            int b = input.get(2 * item + 1);
            for (Whole whole : WHOLES) {
                output.add(Word.exactly(
                        whole.code() + " for " + a + " and " + b, whole.value().applyAsInt(a, b)));
            }
        }
        return program(
                "integers",
                "uint u = in[0], v = in[1]; int a = (int)u, b = (int)v;",
                WHOLES.stream().map(Whole::code).toList(),
                input,
                output);
    }

    private static SubsetProgram program(
            String name, String variables, List<String> expressions, List<Integer> input, List<Word> output) {
        String source = "kernel void " + name + "(global uint *out, global const uint *in) {\n"
                + "    in += 2 * get_global_id(0);\n"
                + "    out += " + expressions.size() + " * get_global_id(0);\n"
                + "    " + variables + "\n"
                + expressions.stream()
                        .map(code -> "    *out++ = (uint)(" + code + ");\n")
                        .collect(Collectors.joining())
                + "}\n";
        return new SubsetProgram(
                name, KernelImage.ofPortable(source), LaunchShape.grid(2).withBlock(ITEMS / 2), input, output);
    }

    private static int saturated(long value) {
        return (int) Math.min(Math.max(value, Integer.MIN_VALUE), Integer.MAX_VALUE);
    }

    /** The Maclaurin series, which converges quickly below 1. */
    private static double erf(double x) {
        double sum = 0;
        double term = x;
        for (int n = 0; n < 20; n++) {
            sum += term / (2 * n + 1);
            term *= -x * x / (n + 1);
        }
        return sum * 2 / Math.sqrt(Math.PI);
    }
}
