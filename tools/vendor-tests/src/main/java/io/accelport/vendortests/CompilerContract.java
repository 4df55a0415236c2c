package io.accelport.vendortests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.conformance.internal.rules.SubsetProgram;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.OfflineCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Source through a vendor's real compiler, without a device. The binaries are compiled, not run. */
public interface CompilerContract {
    /** Returns a new provider. */
    OfflineCompiler provider();

    /** Returns the compiler's file. */
    Path compilerLibrary();

    /** Returns what to compile for. */
    String architecture();

    /** Returns names that the compiler does not know. */
    List<String> unknownArchitectures();

    /** Compiles for {@link #architecture}. */
    default byte[] compile(KernelImage image) {
        return compile(image, architecture());
    }

    /** Compiles for any architecture. */
    default byte[] compile(KernelImage image, String architecture) {
        BackendContext options =
                BackendContext.of(Map.of("compiler_library", compilerLibrary().toString()));
        return provider().compile(options, image, architecture);
    }

    private String text(KernelImage image) {
        return new String(compile(image), ISO_8859_1);
    }

    private void assertFails(KernelImage image, String... words) {
        assertThatExceptionOfType(BadArgumentException.class)
                .isThrownBy(() -> compile(image))
                .withMessageContainingAll(words);
    }

    /** Every {@code *.cl} file in the repository is portable source that compiles with no constants. */
    @TestFactory
    default Stream<DynamicTest> everyPortableKernelInTheRepositoryCompiles() throws IOException {
        Path root =
                Path.of(System.getProperty("accelport.root")).toAbsolutePath().normalize();
        List<KernelImage> images = new ArrayList<>();
        addKernels(images, root, root);
        assertThat(images).hasSizeGreaterThan(4);
        return images.stream().map(image -> DynamicTest.dynamicTest(image.fileName(), () -> assertCompiles(image)));
    }

    private void addKernels(List<KernelImage> images, Path root, Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                if (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS) && !name.matches("target|shared|\\..*")) {
                    addKernels(images, root, file);
                } else if (name.endsWith(".cl")) {
                    KernelImage plain = KernelImage.ofPortable(Files.readString(file))
                            .withFileName(root.relativize(file).toString());
                    images.add(plain);
                    if (name.equals("gemm.cl")) {
                        images.addAll(List.of(plain.withConstant("TYPE", 1), plain.withConstant("TYPE", 2)));
                    }
                }
            }
        }
    }

    /** The conformance rules for the subset run these programs. */
    @TestFactory
    default Stream<DynamicTest> everyFeatureOfTheSubsetCompiles() {
        return SubsetProgram.all().stream()
                .map(program -> DynamicTest.dynamicTest(program.name(), () -> assertCompiles(program.image())));
    }

    private void assertCompiles(KernelImage image) {
        String binary = text(image);
        assertThat(binary).startsWith("\177ELF").contains("accelport-signature/1");
        assertThat(Pattern.compile("_Z\\w+\\.kd|\\.nv\\.constant0\\._Z\\w+")
                        .matcher(binary)
                        .results()
                        .map(MatchResult::group))
                .as("kernels that cannot be found by their names")
                .isEmpty();
    }

    @Test
    default void aKernelKeepsItsNameWhicheverWayAConditionalAttributeGoes() {
        KernelImage image = KernelImage.ofPortable("""
                #if NARROW
                __attribute__((reqd_work_group_size(1, 1, 1)))
                #endif
                kernel void one(global int *out) { *out = 1; }
                """);
        assertCompiles(image.withConstant("NARROW", false));
        assertCompiles(image.withConstant("NARROW", true));
    }

    @Test
    default void theCompilerRecordsTheTypesBehindTypedefsMacrosAndConditionals() {
        String binary =
                text(KernelImage.ofPortable("""
                        #include <accelport_assert.h>
                        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
                        #define SHARED __local
                        #define FILL(T) __kernel void fill_##T(__global T *out, T value) { out[get_global_id(0)] = value; }
                        #if WIDE
                        typedef double real;
                        #else
                        typedef int real;
                        #endif
                        typedef struct { int count; float weights[3]; } Filter;
                        constant float table[] = {1, 2, 3};
                        __constant const int N = 4;
                        FILL(float) FILL(uchar)
                        float weigh(local const float *x, constant float *by, int at) { return x[at] * by[at]; }
                        __attribute__((reqd_work_group_size(64, 1, 1)))
                        kernel void norm(global real *restrict out, real norm, local float sums[], Filter filter, long new,
                                         ACCELPORT_ASSERT_PARAMETERS) {
                            SHARED float tile[N][N], spare;
                            private local float *row = tile[get_local_id(1)];
                            float narrowed[] = {new, 1.0};
                            row[0] = spare = sums[0] = filter.weights[filter.count] + narrowed[filter.count];
                            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                            out[0] = norm * weigh(row, table, new) + min(new, 1L << 40);
                            ACCELPORT_ASSERT(out[1] > 0);
                        }
                        kernel void none(void) {}
                        """).withConstant("WIDE", true).withConstant("T", 3));
        assertThat(binary)
                .contains(" fill_float 0 out, value\0pf;", " fill_uchar 0 out, value\0pi;", " none 0 \0;")
                .contains(" 1 out, norm, filter, accelport_new, accelport_failures, accelport_launch\0pfsipi;");
    }

    @Test
    default void anErrorNamesTheUsersFileAndLine() {
        String source =
                "\uFEFFkernel void k(global int *x,\r\n local int *s) {\r\n  /* two\r\n lines */\r\n  x[0] = missing;\r\n}";
        assertThatExceptionOfType(BadArgumentException.class)
                .isThrownBy(() -> compile(
                        KernelImage.ofPortable(source).withConstant("N", 1).withFileName("my kernels/é.cl")))
                .withMessageContaining("missing")
                .withMessageMatching("(?s).*my kernels/é\\.cl[(:]5[):].*");
    }

    @Test
    default void whatWouldSilentlyMeanSomethingElseIsRefused() {
        assertFails(KernelImage.ofPortable("""
                        kernel void vector(global float *x) { float4 v = (float4)(1, 2, 3, 4); x[0] = v.x; }
                        kernel void mixed(global int *x) { local int tile[4], *at; }
                        kernel void twice(local int *a, local int *b) {}
                        """), "float4", "separate declarations", "one local pointer");
    }

    @Test
    default void theVendorsOwnLanguageCompilesWithOptionsTemplatesAndAssertions() {
        String binary = text(KernelImage.ofSource("""
                #include "accelport_assert.h"
                template <class T> __global__ void generic(T *x) { x[0] = 1; }
                template __global__ void generic<int>(int *);
                extern "C" __global__ void __launch_bounds__(256) NAME(float *x, float by, ACCELPORT_ASSERT_PARAMETERS) {
                    ACCELPORT_ASSERT(threadIdx.x < (SIZE));
                    x[threadIdx.x] *= by;
                }
                """, " -D NAME=scale  -DSIZE=\"2 + 2\""));
        assertThat(binary).contains("_Z7genericIiEvPT_", " scale 0 x, by, accelport_failures, accelport_launch\0pfpi;");
    }

    @Test
    default void sourceWhoseSignaturesCannotBeRecordedStillCompiles() {
        String overloads = "__global__ void k(int *x) { *x = 1; }\n__global__ void k(float *x) { *x = 2; }";
        assertThat(text(KernelImage.ofSource(overloads))).contains("_Z1kPi", "_Z1kPf");
    }

    @Test
    default void anErrorInTheVendorsOwnLanguageShowsTheLineAsItWasWritten() {
        String line = "extern \"C\" __global__ void k(int *x) { *x = missing; }";
        assertThatExceptionOfType(BadArgumentException.class)
                .isThrownBy(() -> compile(KernelImage.ofSource("\n" + line).withFileName("k.cu")))
                .withMessageContaining(line)
                .withMessageMatching("(?s).*k\\.cu[(:]2[):].*");
        assertFails(KernelImage.ofSource("", "--no-such-option"), "no-such-option");
        assertFails(KernelImage.ofSource("int a;\0 int b;"), "zero character");
    }

    @Test
    default void anUnknownArchitectureIsRefusedByName() {
        for (String unknown : unknownArchitectures()) {
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> compile(KernelImage.ofPortable("kernel void k() {}"), unknown))
                    .withMessageContaining("'" + unknown + "'");
        }
        assertFails(
                KernelImage.ofSource(
                        "", "--gpu-architecture=" + unknownArchitectures().get(0)),
                "cannot compile for");
    }

    @Test
    default void aMissingCompilerIsNamed() {
        BackendContext options = BackendContext.of(Map.of("compiler_library", "/no/such/compiler.so"));
        assertThatExceptionOfType(BackendUnavailableException.class)
                .isThrownBy(() -> provider().compile(options, KernelImage.ofPortable(""), architecture()))
                .withMessageContaining("_COMPILER_LIBRARY");
    }
}
