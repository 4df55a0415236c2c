package io.accelport.system.containers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A container's process, driven through its standard input. */
final class Console implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 120;

    private final Process process;
    private final Writer input;
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private int commands;

    Console(Path folder, String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
        process = builder.redirectErrorStream(true).start();
        input = process.outputWriter(UTF_8);
        new Thread(() -> {
                    try (BufferedReader output = process.inputReader(UTF_8)) {
                        output.lines().forEach(lines::add);
                    } catch (IOException | RuntimeException ended) {
                        lines.add(ended.toString());
                    }
                })
                .start();
    }

    /** Returns what a command printed. The quotes keep the marker apart from the console's echo of its command. */
    String run(String command) throws IOException, InterruptedException {
        int number = ++commands;
        input.write(command + "\necho 'done' " + number + "\n");
        input.flush();
        StringBuilder output = new StringBuilder();
        while (true) {
            String line = lines.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
            if (line == null) {
                throw new AssertionError("'" + command + "' did not end:\n" + output);
            }
            if (line.contains("done " + number)) {
                return output.toString();
            }
            output.append(line).append('\n');
        }
    }

    /** Lists the container's TCP sockets, listening or connected. */
    List<String> tcpSockets() throws IOException {
        List<String> sockets = new ArrayList<>();
        for (ProcessHandle member : family()) {
            Path folder = Path.of("/proc", String.valueOf(member.pid()));
            List<String> open = new ArrayList<>();
            try (Stream<Path> descriptors = Files.list(folder.resolve("fd"))) {
                for (Path descriptor : descriptors.toList()) {
                    try {
                        open.add(Files.readSymbolicLink(descriptor).toString());
                    } catch (NoSuchFileException closedMeanwhile) {
                        // A listener would have stayed.
                    }
                }
            }
            for (String table : List.of("net/tcp", "net/tcp6")) {
                for (String row : Files.exists(folder.resolve(table))
                        ? Files.readAllLines(folder.resolve(table))
                        : List.<String>of()) {
                    if (open.contains("socket:[" + row.strip().split(" +", -1)[9] + "]")) {
                        sockets.add(row);
                    }
                }
            }
        }
        return sockets;
    }

    private List<ProcessHandle> family() {
        return Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                .toList();
    }

    @Override
    public void close() {
        family().forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }
}
