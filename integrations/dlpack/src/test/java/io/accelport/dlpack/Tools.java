package io.accelport.dlpack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The real NumPy and the real header, which {@code .ci/setup.d/dlpack.sh} installs. */
final class Tools {
    private Tools() {}

    static Path require(String file) {
        Path usual = Path.of(System.getProperty("user.home"), ".cache", "accelport-ci");
        Path path = Path.of(System.getenv().getOrDefault("CI_TOOLS", usual.toString()), "numpy", file);
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            assertThat(path).exists();
        }
        assumeTrue(Files.exists(path), () -> path + " is missing; .ci/setup.d/dlpack.sh installs it");
        return path;
    }

    static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
