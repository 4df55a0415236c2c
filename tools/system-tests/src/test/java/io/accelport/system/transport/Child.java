package io.accelport.system.transport;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Another JVM on this one's class path, with a heap of 256 MiB. Closing it kills it. */
final class Child implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;
    private final List<String> lines = new ArrayList<>();

    Child(Map<String, String> environment, Class<?> main, Object... arguments) throws IOException {
        this(List.of("-cp", System.getProperty("java.class.path")), environment, main, arguments);
    }

    /** For a short run on another class path. */
    Child(String classPath, Class<?> main, Object... arguments) throws IOException {
        this(List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classPath), Map.of(), main, arguments);
    }

    static Child brief(Class<?> main, Object... arguments) throws IOException {
        return new Child(System.getProperty("java.class.path"), main, arguments);
    }

    private Child(List<String> options, Map<String, String> environment, Class<?> main, Object[] arguments)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED"));
        command.addAll(options);
        command.add(main.getName());
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        process = builder.start();
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    /** Waits for the next line with that start, and returns the rest of it. */
    String await(String start) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            lines.add(line);
            if (line.startsWith(start)) {
                return line.substring(start.length());
            }
        }
        throw new AssertionError("It ended without saying '" + start + "':\n" + String.join("\n", lines));
    }

    /** Waits for it to end with that status, and returns all that it wrote. */
    List<String> finish(int status) throws InterruptedException {
        output.lines().forEach(lines::add);
        if (process.waitFor() != status) {
            throw new AssertionError("It exited with " + process.exitValue() + ":\n" + String.join("\n", lines));
        }
        return lines;
    }

    List<String> linesSoFar() {
        return lines;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
