package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.Prerequisites;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.Kernels;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The device code that the jar ships, through NVIDIA's compilers. */
class DeviceCodeTest {
    @TempDir
    Path folder;

    @Test
    void theSelfTestAssemblesForOldAndNewChips() throws Exception {
        extract("self-test.ptx");
        String ptxas = Prerequisites.nvcc().resolveSibling("ptxas").toString();
        for (String chip : List.of("sm_75", "sm_90")) {
            assertThat(run(ptxas, "--verbose", "--warning-as-error", "-arch=" + chip, "self-test.ptx"))
                    .contains("'" + Kernels.SELF_TEST_KERNEL + "' for '" + chip + "'");
        }
    }

    @Test
    void nvccCompilesAKernelThatAssertsWithTheRecordLayoutOfTheSpi() throws Exception {
        extract("/META-INF/include/accelport_assert.h");
        int text = AssertionMemory.TEXT_BYTES;
        Files.writeString(folder.resolve("kernel.cu"), """
                #include <stddef.h>
                #include "accelport_assert.h"
                #define AT(field, offset) static_assert(offsetof(accelport_assertion, field) == offset, #field)
                static_assert(sizeof(accelport_assertions) == %d, "all");
                static_assert(sizeof(accelport_assertion) == %d, "record");
                static_assert(ACCELPORT_ASSERTION_RECORDS == %d, "records");
                static_assert(offsetof(accelport_assertions, records) == 4, "count");
                enum { TEXT = %d };
                AT(message, 0); AT(file, TEXT); AT(function, 2 * TEXT); AT(line, 3 * TEXT);
                AT(launch, 3 * TEXT + 4); AT(block, 3 * TEXT + 8); AT(thread, 3 * TEXT + 20);

                __device__ int half(int value, ACCELPORT_ASSERT_PARAMETERS) {
                    ACCELPORT_ASSERT_OR_RETURN(value >= 0, 0);
                    return value / 2;
                }
                extern "C" __global__ void halve(int *values, int count, ACCELPORT_ASSERT_PARAMETERS) {
                    ACCELPORT_ASSERT((int)threadIdx.x < count);
                    values[threadIdx.x] = half(values[threadIdx.x], ACCELPORT_ASSERT_ARGUMENTS);
                }
                """.formatted(
                        AssertionMemory.BYTES, AssertionMemory.RECORD_BYTES, AssertionMemory.RECORDS, text));

        run(Prerequisites.nvcc().toString(), "--cubin", "--keep", "--Werror=all-warnings", "kernel.cu");

        assertThat(Files.readString(folder.resolve("kernel.ptx")))
                .containsPattern("\\.u64[^\\n]*halve_param_2,\\s*\\.param \\.u32 halve_param_3\\s*\\)")
                .containsPattern("atom[.a-z]*\\.add\\.u32")
                .doesNotContain("trap;", "__assertfail");
    }

    @Test
    void theMacroRecordsWhereItFailedAndCountsWhatFindsNoRoom() throws Exception {
        extract("/META-INF/include/accelport_assert.h");
        // There is no GPU here, so the same text runs on the CPU, one thread after another.
        Files.writeString(folder.resolve("host.cpp"), """
                #include <stdio.h>
                #define __device__
                static struct { unsigned x, y, z; } blockIdx = {1, 2, 3}, threadIdx = {0, 5, 6};
                static unsigned atomicAdd(unsigned *at, unsigned step) { return (*at += step) - step; }
                static void __threadfence_system() {}
                #include "accelport_assert.h"
                static int passed;
                static void kernel(ACCELPORT_ASSERT_PARAMETERS) {
                    ACCELPORT_ASSERT(threadIdx.x < 2);
                    passed++;
                }
                int main() {
                    static accelport_assertions all;
                    for (; threadIdx.x < 14; threadIdx.x++) kernel(&all, 77);
                    kernel(0, 78);
                    accelport_assertion *last = &all.records[9];
                    printf("%d passed, %u failed; %s at %s:%d in %s, launch %u, block %d %d %d, thread %d %d %d",
                           passed, all.count, last->message, last->file, last->line, last->function, last->launch,
                           last->block[0], last->block[1], last->block[2],
                           last->thread[0], last->thread[1], last->thread[2]);
                }
                """);
        run(Prerequisites.compiler().toString(), "-Wall", "-Werror", "host.cpp", "-o", "host");
        assertThat(run(folder.resolve("host").toString()))
                .isEqualTo("2 passed, 12 failed; threadIdx.x < 2 at host.cpp:9 in kernel, launch 77,"
                        + " block 1 2 3, thread 11 5 6");
    }

    private void extract(String resource) throws Exception {
        try (InputStream file = CudaProvider.class.getResourceAsStream(resource)) {
            Files.copy(file, folder.resolve(Path.of(resource).getFileName()));
        }
    }

    private String run(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
