package io.accelport.conformance.internal.run;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The parent's side of a {@link ChildMain}, on the same Java runtime and class path. It writes no file. */
final class ChildJvm implements AutoCloseable {
    private static final List<String> PASSED_ON = List.of("accelport.", "jna.", "org.slf4j.", "java.library.path");
    private static final Duration EXIT_WAIT = Duration.ofSeconds(10);

    /** The child ended, or did not answer in time. The message says which, and can follow "but". */
    static final class Lost extends Exception {
        private static final long serialVersionUID = 1L;

        private final String output;

        Lost(String what, String output) {
            super(what);
            this.output = output;
        }

        /** Returns what the child printed since it was last asked. */
        String output() {
            return output;
        }
    }

    private final Process process;
    private final ChildOutput output = new ChildOutput();
    /** Ends with an empty one. */
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

    ChildJvm(Recipe recipe, String temporaryFolder) {
        try {
            process = command(temporaryFolder).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start a JVM to run rules in: " + e.getMessage(), e);
        }
        Thread reader = new Thread(this::read, "conformance-child-" + process.pid());
        reader.setDaemon(true);
        reader.start();
        send(recipe.toWords());
    }

    private static ProcessBuilder command(String temporaryFolder) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+ErrorFileToStdout",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:-UsePerfData",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporaryFolder,
                "--enable-native-access=ALL-UNNAMED"));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (PASSED_ON.stream().anyMatch(name::startsWith)) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.add(ChildMain.class.getName());
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment()
                .put(
                        "CLASSPATH",
                        Stream.of("java.class.path", "jdk.module.path")
                                .map(name -> System.getProperty(name, ""))
                                .filter(path -> !path.isEmpty())
                                .collect(Collectors.joining(File.pathSeparator)));
        // Large pages make the first touch of several gigabytes of host memory many times faster.
        builder.environment().putIfAbsent("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        return builder;
    }

    List<String> ask(List<String> request, Duration patience) throws Lost {
        output.clear();
        send(request);
        try {
            long end = System.nanoTime() + patience.toNanos();
            boolean hadEnded = false;
            while (true) {
                Optional<String> answer = answers.poll(1, TimeUnit.SECONDS);
                if (answer != null && answer.isPresent()) {
                    return Wire.words(answer.get());
                }
                // The pipe stays open after the child's end if a process that it started holds it.
                if (hadEnded || (answer != null && process.waitFor(EXIT_WAIT.toSeconds(), TimeUnit.SECONDS))) {
                    throw new Lost(output.explainEnd(process.exitValue()), output.text());
                }
                if (System.nanoTime() - end > 0) {
                    kill();
                    throw new Lost("it hung, and gave no answer in " + patience.toSeconds() + " s", output.text());
                }
                hadEnded = !process.isAlive();
            }
        } catch (InterruptedException e) {
            kill();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while a child JVM was running a rule.", e);
        }
    }

    private void send(List<String> words) {
        try {
            process.getOutputStream().write(Wire.line(words).getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException childIsGone) {
            // The wait for the answer finds out how it ended.
        }
    }

    private void read() {
        try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                int mark = line.indexOf(Wire.ANSWER_MARK);
                if (mark < 0) {
                    output.add(line);
                } else {
                    answers.add(Optional.of(line.substring(mark + Wire.ANSWER_MARK.length())));
                }
            }
        } catch (IOException childIsGone) {
            // The same as the end of its output.
        } finally {
            answers.add(Optional.empty());
        }
    }

    /** Ends the child and all that it started, at once. */
    void kill() {
        List<ProcessHandle> started = process.descendants().toList();
        process.destroyForcibly();
        started.forEach(ProcessHandle::destroyForcibly);
        waitForEnd();
    }

    /** Lets the child exit by itself, so that its driver can clean up. */
    @Override
    public void close() {
        List<ProcessHandle> started = process.descendants().toList();
        try {
            process.getOutputStream().close();
            waitForEnd();
        } catch (IOException childIsGone) {
            // Then there is nothing to wait for.
        } finally {
            kill();
            started.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** A process that is stuck in a kernel driver may outlast even a kill, so the wait is bounded. */
    private void waitForEnd() {
        try {
            process.waitFor(EXIT_WAIT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
