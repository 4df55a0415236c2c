package io.accelport.prove;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The parent's side of a {@link StepMain}. The parent loads no driver, so it always lives to write the report. */
final class StepProcess {
    private static final List<String> PASSED_ON = List.of("accelport.", "jna.", "org.slf4j.", "java.library.path");
    private static final Pattern CRASH = Pattern.compile("# +(SIG\\w+ .*|C +\\[.*)");
    private static final int LOG_BYTES = 1 << 20;
    private static final int LAST_LINES = 3;

    private StepProcess() {}

    static Outcome run(Step step, String type, boolean mayFill, Duration limit, Map<String, String> environment)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("accelport-prove-");
        try {
            Path log = folder.resolve("log");
            Path answer = folder.resolve("outcome");
            ProcessBuilder builder = new ProcessBuilder(command(step, type, mayFill, answer, folder));
            builder.environment().putAll(environment);
            Process process = builder.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                    return Outcome.failed("The step did not end within " + Math.max(0, limit.toSeconds()) + " s. "
                            + (Files.exists(answer) ? "It hung while its JVM exited. " : "") + lastWords(log));
                }
            } finally {
                List<ProcessHandle> started = process.descendants().toList();
                process.destroyForcibly();
                started.forEach(ProcessHandle::destroyForcibly);
                // A process that is stuck in a kernel driver may outlast even a kill.
                process.waitFor(1, TimeUnit.SECONDS);
            }
            if (process.exitValue() == 0 && Files.exists(answer)) {
                return Outcome.readFrom(answer);
            }
            String end = "The process ended with status " + process.exitValue() + ". " + lastWords(log);
            return step == Step.FAULT && Files.exists(folder.resolve(StepMain.FAULT_MARK))
                    ? Outcome.observed(end)
                    : Outcome.failed(end);
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    private static List<String> command(Step step, String type, boolean mayFill, Path answer, Path folder) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+ErrorFileToStdout",
                "-XX:-CreateCoredumpOnCrash",
                "-Djava.io.tmpdir=" + folder,
                "--enable-native-access=ALL-UNNAMED"));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        for (String name : System.getProperties().stringPropertyNames()) {
            if (PASSED_ON.stream().anyMatch(name::startsWith)) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), StepMain.class.getName()));
        command.addAll(List.of(step.name(), type, Boolean.toString(mayFill), answer.toString()));
        return command;
    }

    /** Returns where the JVM crashed, or else the last lines that it printed. */
    private static String lastWords(Path log) throws IOException {
        List<String> lines;
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(0, Files.size(log) - LOG_BYTES));
            lines = new String(in.readNBytes(LOG_BYTES), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
        }
        List<String> crash = lines.stream()
                .filter(CRASH.asMatchPredicate())
                .map(line -> line.substring(1).strip())
                .toList();
        return Outcome.shortened(String.join(
                " ", crash.isEmpty() ? lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()) : crash));
    }
}
