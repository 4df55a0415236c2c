package io.accelport.system.kernels;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.cli.Main;
import io.accelport.cli.terminal.Terminal;
import io.accelport.doubles.Prerequisites;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code accelport compile} with the real NVRTC and hiprtc. */
@Tag("slow")
class CompileTest {
    private static final String SCALE = """
            kernel void scale(global ELEMENT *x, float by) {
                x[get_global_id(0)] *= by;
            }
            """;

    @TempDir
    Path folder;

    private Path source = Path.of("");
    private Path output = Path.of("");

    @BeforeEach
    void writeSource() throws IOException {
        source = Files.writeString(folder.resolve("scale.cl"), SCALE);
        output = folder.resolve("scale.bin");
    }

    private record Run(int status, String printed) {}

    private static Run withCompilers(Object... args) {
        Map<String, String> environment = Map.of(
                "ACCELPORT_CUDA_COMPILER_LIBRARY",
                Prerequisites.condaEnvironment("nvrtc", "cuda-nvrtc=13.4") + "/lib/libnvrtc.so.13",
                "ACCELPORT_HIP_COMPILER_LIBRARY",
                Prerequisites.condaEnvironment("rocm", "hip-runtime-amd=6.3.3") + "/lib/libhiprtc.so.6");
        StringWriter printed = new StringWriter();
        PrintWriter both = new PrintWriter(printed);
        int status = Main.run(
                new Terminal(both, both, environment, false),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Run(status, printed.toString());
    }

    @Test
    void writesABinaryForEachVendorAndPtxOnRequest() throws IOException {
        for (String target : new String[] {"cuda:sm_90", " HIP: gfx942"}) {
            Files.deleteIfExists(output);
            Run run = withCompilers("compile", source, "--target", target, "--output", output, "-DELEMENT=int");
            assertThat(run.status()).as("%s", run).isZero();
            assertThat(Files.readString(output, ISO_8859_1))
                    .startsWith("\177ELF")
                    .contains("scale");
        }
        Path ptx = folder.resolve("scale.ptx");
        Files.writeString(source, SCALE.replace("\n", "\r\n"), UTF_16);
        withCompilers("compile", source, "-t", "cuda:sm_90", "-o", ptx, "-D", "ELEMENT=float");
        assertThat(ptx).content().contains(".target sm_90", ".entry scale");
    }

    @Test
    void faultySourceGivesTheCompilersMessageAndKeepsTheOldOutput() throws IOException {
        Files.writeString(output, "old");
        for (String target : new String[] {"cuda:sm_90", "hip:gfx942"}) {
            Run run = withCompilers("compile", source, "--target", target, "--output", output);
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.printed()).contains("ELEMENT").containsPattern("scale\\.cl[(:]1[):]");
        }
        assertThat(output).hasContent("old");
    }
}
