package io.accelport.conformance.mutants;

import io.accelport.conformance.internal.rules.FunctionPrograms;
import io.accelport.conformance.internal.rules.LanguagePrograms;
import io.accelport.conformance.internal.rules.SubsetProgram;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Stands in for a compiler of portable source: it knows the rules' kernels by name, and gives a subset program's expected
 * words. So it shows only that a rule notices a wrong answer. The OpenCL plugin's tests run the programs on real drivers.
 */
final class TestCompiler {
    static final List<String> KERNELS = List.of(
            "declarations",
            "work_items",
            "local_memory",
            "atomics",
            "maths",
            "integers",
            "halves",
            "values",
            "bounded",
            "last_byte");

    private static final Map<String, Supplier<SubsetProgram>> PROGRAMS = Map.of(
            "declarations", LanguagePrograms::declarations,
            "work_items", LanguagePrograms::workItems,
            "local_memory", LanguagePrograms::localMemory,
            "atomics", LanguagePrograms::atomics,
            "maths", FunctionPrograms::maths,
            "integers", FunctionPrograms::integers,
            "halves", LanguagePrograms::halves);

    private TestCompiler() {}

    static void build(KernelImage image) {
        if (image.source().contains("undeclared_name")) {
            throw new BadArgumentException(image.fileName() + ":4:20: undeclared_name is not declared");
        }
        if (image.source().contains("void oversized")) {
            throw new BadArgumentException("The kernel uses too much shared memory.");
        }
    }

    static List<KernelParameter> parametersOfValues() {
        return KernelParameter.parseAll("int *out, char a, long4 b, short c, long d, float e, int f");
    }

    /** Returns the words that a kernel writes to its first argument, which holds {@code firstWord} now. */
    static List<Integer> run(String kernel, KernelArguments arguments, int firstWord) {
        return switch (kernel) {
            case "values" -> values(arguments);
            case "bounded" -> bounded(arguments);
            case "last_byte" -> List.of(firstWord, 42);
            default ->
                PROGRAMS.get(kernel).get().output().stream()
                        .map(SubsetProgram.Word::bits)
                        .toList();
        };
    }

    private static List<Integer> values(KernelArguments arguments) {
        ByteBuffer item = arguments.structure(2).duplicate().order(ByteOrder.nativeOrder());
        return List.of(
                (int) arguments.bits(1),
                (int) item.get(0),
                (int) (item.getLong(8) >> 32),
                item.getInt(24),
                (int) arguments.bits(3),
                (int) (arguments.bits(4) >> 32),
                (int) arguments.bits(5),
                (int) arguments.bits(6));
    }

    private static List<Integer> bounded(KernelArguments arguments) {
        ByteBuffer memory =
                HostRegion.at(arguments.bits(2), AssertionMemory.BYTES).window(0, AssertionMemory.BYTES);
        memory.putInt(1);
        for (String text : List.of("i < size", "bounded.cl", "bounded")) {
            memory.put(memory.position(), text.getBytes(StandardCharsets.UTF_8));
            memory.position(memory.position() + AssertionMemory.TEXT_BYTES);
        }
        memory.asIntBuffer().put(new int[] {4, (int) arguments.bits(3), 1, 0, 0, 2, 0, 0});
        return List.of(1, 1, 1, 1, 1, 0);
    }
}
