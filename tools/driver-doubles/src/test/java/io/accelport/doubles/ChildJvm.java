package io.accelport.doubles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** Another process that uses the same double's files. */
final class ChildJvm {
    private final Process process;

    ChildJvm(Class<?> main, DriverDouble driver, String argument) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        process = new ProcessBuilder(
                        java, "-cp", classPath, main.getName(), driver.library().toString(), argument)
                .redirectErrorStream(true)
                .start();
    }

    void awaitSuccess() throws IOException, InterruptedException {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s", output).isZero();
    }
}
