package io.accelport.vendortests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rules.SubsetProgram;
import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.internal.translate.Translation;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the text that NVRTC and hiprtc get for each program of the subset, as C++ on the CPU. That checks the meaning of
 * the prelude and of the rewritten qualifiers. It says nothing about a GPU.
 */
@Tag("slow")
class TranslationOnCpuTest {
    private static final String SHIM = "cuda_on_cpu.h";

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> aTranslatedProgramWritesWhatTheConformanceRuleExpects() {
        return SubsetProgram.all().stream()
                .map(program -> DynamicTest.dynamicTest(program.name(), () -> check(program)));
    }

    private void check(SubsetProgram program) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("kernel.cc"), source(program));
        Files.write(folder.resolve("in"), SubsetProgram.bytesOf(program.input()));
        run(Prerequisites.compiler().toString(), "-std=c++17", "-w", "-pthread", "kernel.cc", "-lstdc++", "-lm");
        run(folder.resolve("a.out").toString());
        program.expectOutput(Files.readAllBytes(folder.resolve("out")));
    }

    private String source(SubsetProgram program) {
        LaunchShape shape = program.shape();
        return new String(PluginFiles.bytes(getClass().getResourceAsStream(SHIM), SHIM), UTF_8)
                + Translation.ofPortable(program.image().source()).replace("extern __shared__", "extern")
                + "int main() { return run(accelport::user::%s, {%s, %s, %s}, {%s, %s, %s}, %s, %s); }\n"
                        .formatted(
                                program.name(),
                                shape.gridX(),
                                shape.gridY(),
                                shape.gridZ(),
                                shape.blockX(),
                                shape.blockY(),
                                shape.blockZ(),
                                program.input().size(),
                                program.output().size());
    }

    private void run(String... command) throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        int status = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(folder.resolve("in").toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(log.toFile())
                .start()
                .waitFor();
        assertThat(status).as("%s said: %s", command[0], Files.readString(log)).isZero();
    }
}
