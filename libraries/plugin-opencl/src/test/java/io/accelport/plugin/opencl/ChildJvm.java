package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs programs for what can be seen only once in a process, such as loading a driver. */
final class ChildJvm {
    private ChildJvm() {}

    static String runMain(Path folder, Class<?> main, Map<String, String> environment, String... args)
            throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path"), main.getName()));
        arguments.addAll(List.of(args));
        return java(folder, environment, arguments);
    }

    static String java(Path folder, Map<String, String> environment, List<String> arguments) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(arguments);
        return run(folder, environment, command);
    }

    /** Returns both of its outputs together. */
    static String run(Path folder, Map<String, String> environment, List<String> command) throws Exception {
        Path log = Files.createTempFile(folder, "child", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("it ends").isTrue();
            assertThat(process.exitValue()).as(Files.readString(log)).isZero();
            return Files.readString(log).strip();
        } finally {
            process.destroyForcibly();
        }
    }
}
