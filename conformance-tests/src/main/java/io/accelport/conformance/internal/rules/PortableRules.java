package io.accelport.conformance.internal.rules;

import static io.accelport.conformance.internal.rules.SelfTestKernel.ONE_BLOCK;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;

final class PortableRules {
    static final Chapter CHAPTER = Chapter.of(
            "Portable kernels",
            subset(
                    "Q1",
                    "Both spellings of the qualifiers, the types, helper functions and constants mean what they do in OpenCL C",
                    LanguagePrograms::declarations),
            subset(
                    "Q2",
                    "The work-item functions describe the launch along all three axes",
                    LanguagePrograms::workItems),
            subset(
                    "Q3",
                    "A block shares its `local` variables and the launch's shared memory, and a barrier orders their use",
                    LanguagePrograms::localMemory),
            subset("Q4", "The 32-bit atomics work, signed and unsigned", LanguagePrograms::atomics),
            subset("Q5", "The maths functions agree with double precision", FunctionPrograms::maths),
            subset("Q6", "The integer functions are exact", FunctionPrograms::integers),
            subset(
                    "Q7",
                    "`vstore_half` rounds to the nearest half, ties to even, and `vload_half` is exact",
                    LanguagePrograms::halves),
            new Rule(
                    "Q8",
                    "A compile error throws `BadArgumentException` with the user's file and line",
                    PortableRules::compileError),
            new Rule(
                    "Q9",
                    "A kernel's parameters are reported in order, with their names, sizes and kinds",
                    PortableRules::parameters),
            new Rule("Q10", "Numbers of every size and a structure arrive by value", PortableRules::byValue),
            new Rule(
                    "Q11",
                    "A failed assertion ends its thread, and is recorded with its text, file, line and place",
                    PortableRules::assertion));

    private static final KernelImage VALUES = KernelImage.ofPortable("""
            typedef float real;
            typedef struct { char tag; long count; float weights[3]; } item;

            kernel void values(global int *out, char a, item b, short c, long d, real e, local int *unused, int f) {
                out[0] = a;
                out[1] = b.tag;
                out[2] = (int)(b.count >> 32);
                out[3] = as_int(b.weights[2]);
                out[4] = c;
                out[5] = (int)(d >> 32);
                out[6] = as_int(e);
                out[7] = f;
            }
            """);
    private static final int ITEM_BYTES = 32;

    private PortableRules() {}

    private static Rule subset(String id, String statement, Supplier<SubsetProgram> program) {
        return new Rule(id, statement, rig -> program.get().check(rig));
    }

    private static void compileError(Rig rig) {
        Kernels kernels = PortableKernel.compiler(rig);
        KernelImage image = KernelImage.ofPortable("""
                        #include "accelport_assert.h"

                        kernel void faulty(global int *out) {
                            out[0] = ONE + undeclared_name;
                        }
                        """).withConstant("ONE", 1).withFileName("faulty.cl");
        try {
            kernels.unloadModule(0, kernels.loadModule(0, image));
        } catch (BadArgumentException e) {
            String message = String.valueOf(e.getMessage());
            Expect.that(
                    message.contains("undeclared_name")
                            && (message.contains("faulty.cl:4:") || message.contains("faulty.cl(4)")),
                    "the compiler's message about line 4 of faulty.cl",
                    "it is: " + message);
            return;
        }
        throw new Violation("a faulty source to throw BadArgumentException", "it was built");
    }

    private static void parameters(Rig rig) {
        PortableKernel kernel = new PortableKernel(rig, VALUES, "values");
        List<KernelParameter> reported = kernel.kernels
                .parameters(0, kernel.handle)
                .orElseThrow(() -> new Violation("the parameters that the compiler knows", "none are reported"));
        List<KernelParameter> declared = List.of(
                KernelParameter.of("out", Kind.ADDRESS),
                KernelParameter.of("a", Kind.INT8),
                KernelParameter.ofStructure("b", ITEM_BYTES, Long.BYTES),
                KernelParameter.of("c", Kind.INT16),
                KernelParameter.of("d", Kind.INT64),
                KernelParameter.of("e", Kind.FLOAT32),
                KernelParameter.of("f", Kind.INT32));
        Expect.that(reported.size() == declared.size(), "the parameters " + declared, "they are " + reported);
        for (int i = 0; i < declared.size(); i++) {
            KernelParameter wanted = declared.get(i);
            KernelParameter seen = reported.get(i);
            Expect.that(
                    seen.name().equals(wanted.name())
                            && seen.size() == wanted.size()
                            && seen.kind().equals(wanted.kind()),
                    "parameter " + i + " to be " + describe(wanted),
                    "it is " + describe(seen));
        }
    }

    private static String describe(KernelParameter parameter) {
        return "'" + parameter.name() + "', " + parameter.size() + " bytes of "
                + parameter.kind().map(Kind::name).orElse("no known kind");
    }

    private static void byValue(Rig rig) {
        if (!PortableKernel.compiler(rig).takesStructures()) {
            throw new Inapplicable("The plugin takes no structures.");
        }
        PortableKernel kernel = new PortableKernel(rig, VALUES, "values");
        Bench device = rig.device();
        int weight = Float.floatToRawIntBits(4.5f);
        int real = Float.floatToRawIntBits(-7.25f);
        ByteBuffer item = ByteBuffer.allocate(ITEM_BYTES).order(ByteOrder.nativeOrder());
        item.put(0, (byte) -2).putLong(8, 3L << 32).putInt(24, weight);
        byte[] wanted = SubsetProgram.bytesOf(List.of(-1, -2, 3, weight, -500, 6, real, 8));
        long out = device.blank(wanted.length);
        kernel.run(
                ONE_BLOCK.withSharedBytes(Integer.BYTES),
                new ArgumentArray()
                        .address(out, wanted.length)
                        .number(Kind.INT8, -1)
                        .structure(item, Long.BYTES)
                        .number(Kind.INT16, -500)
                        .number(Kind.INT64, 6L << 32)
                        .number(Kind.FLOAT32, real)
                        .number(Kind.INT32, 8));
        device.expect("the kernel to see each argument", out, wanted);
    }

    private static void assertion(Rig rig) {
        AssertionMemory memory = rig.capability(AssertionMemory.class);
        KernelImage image = KernelImage.ofPortable("""
                        #include "accelport_assert.h"
                        kernel void bounded(global int *out, int size, ACCELPORT_ASSERT_PARAMETERS) {
                            int i = get_global_id(0);
                            ACCELPORT_ASSERT(i < size);
                            out[i] = 1;
                        }
                        """).withFileName("bounded.cl");
        PortableKernel kernel = new PortableKernel(rig, image, "bounded");
        Bench device = rig.device();
        long onHost = memory.allocateAssertions(0);
        device.session().atEnd(() -> memory.freeAssertions(0, onHost));
        HostRegion region = Bytes.put(HostRegion.at(onHost, AssertionMemory.BYTES), new byte[AssertionMemory.BYTES]);
        byte[] wanted = SubsetProgram.bytesOf(List.of(1, 1, 1, 1, 1, 0));
        long out = device.holding(new byte[wanted.length]);
        kernel.run(
                LaunchShape.grid(2).withBlock(3),
                new ArgumentArray()
                        .address(out, wanted.length)
                        .number(Kind.INT32, 5)
                        .address(memory.assertionsOnDevice(0, onHost), AssertionMemory.BYTES)
                        .number(Kind.INT32, 77));
        device.expect("only the last thread to end early", out, wanted);

        ByteBuffer records = region.window(0, AssertionMemory.BYTES);
        int count = records.getInt();
        String message = text(records);
        String file = text(records);
        text(records);
        String seen = count + " of '" + message + "' at " + file + ":" + records.getInt() + " in launch "
                + records.getInt() + ", block " + place(records) + ", thread " + place(records);
        String expected = "1 of 'i < size' at bounded.cl:4 in launch 77, block 1,0,0, thread 2,0,0";
        Expect.that(seen.equals(expected), "the record " + expected, "it is " + seen);
    }

    private static String text(ByteBuffer records) {
        byte[] bytes = new byte[AssertionMemory.TEXT_BYTES];
        records.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8).split("\0", 2)[0];
    }

    private static String place(ByteBuffer records) {
        return records.getInt() + "," + records.getInt() + "," + records.getInt();
    }
}
