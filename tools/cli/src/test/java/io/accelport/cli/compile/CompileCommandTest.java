package io.accelport.cli.compile;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.CommandRun.accelportWith;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompileCommandTest {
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

    @Test
    void badUsageNamesItsCauseAndWritesNothing() throws IOException {
        assertThat(accelport("compile", source, "-t", "sm_90", "-o", output).refusal())
                .contains("cuda:sm_90");
        assertThat(accelport("compile", source, "-t", "cuda:0", "-o", output).refusal())
                .contains("architecture");
        assertThat(accelport("compile", source, "-t", "acme:x1", "-o", output).refusal())
                .contains("'acme'", "cuda");
        assertThat(accelport("compile", source, "-t", "host:x86", "-o", output).refusal())
                .contains("cannot compile");
        assertThat(accelport("compile", folder.resolve("absent.cl"), "-t", "cuda:sm_90")
                        .refusal())
                .contains("absent.cl");
        assertThat(accelport("compile", source, "-t", "cuda:sm_90", "-D", "1st").refusal())
                .contains("1st");
        assertThat(accelport("compile", source, "-t", "cuda:sm_90", "-o", source)
                        .refusal())
                .contains("would be lost");
        assertThat(source).hasContent(SCALE);
        Files.writeString(source, "\n");
        assertThat(accelport("compile", source, "-t", "cuda:sm_90", "-o", output)
                        .refusal())
                .contains("empty");
        assertThat(output).doesNotExist();
    }

    @Test
    void aMissingCompilerIsNamed() {
        CommandRun run = accelportWith(
                Map.of("ACCELPORT_CUDA_COMPILER_LIBRARY", folder + "/absent.so"),
                "compile",
                source,
                "-t",
                "cuda:sm_90");
        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains("NVRTC", "absent.so").doesNotContain("\tat ");
    }
}
