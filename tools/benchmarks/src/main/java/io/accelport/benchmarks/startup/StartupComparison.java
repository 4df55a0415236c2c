package io.accelport.benchmarks.startup;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Whole runs of fresh JVMs, with no option and no class archive but the JDK's own. */
public final class StartupComparison {
    private static final int RUNS = 11;
    private static final String PROGRAMS = "accelport-benchmarks-.*";
    private static final String WHAT_USERS_NEED =
            "(accelport-(spi|registry|allocator|runtime|plugin)|slf4j|jna|asm)-.*";
    private static final String PEER = "an empty program";

    private StartupComparison() {}

    public static List<Row> measure(Bench bench) {
        Path java = bench.java(17);
        String all = jars(PROGRAMS) + File.pathSeparator + jars(WHAT_USERS_NEED);
        List<ProcessBuilder> programs = List.of(
                Processes.command(java, "-cp", jars(PROGRAMS), Empty.class.getName()),
                Processes.command(java, "-cp", all, Discover.class.getName()),
                Processes.command(java, "-cp", all, Discover.class.getName(), "report"));
        long[][] nanos = new long[programs.size()][RUNS];
        for (int run = 0; run < RUNS; run++) {
            for (int program = 0; program < programs.size(); program++) {
                long start = System.nanoTime();
                Processes.run(programs.get(program));
                nanos[program][run] = System.nanoTime() - start;
            }
        }
        return List.of(
                new Row("Discovery in a fresh JVM", median(nanos[1]), PEER, median(nanos[0]), Target.timeAtMost(4)),
                new Row(
                        "The same, then loading every installed driver",
                        median(nanos[2]),
                        PEER,
                        median(nanos[0]),
                        Target.NONE));
    }

    private static String jars(String pattern) {
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(jar -> new File(jar).getName().matches(pattern))
                .sorted()
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Cost median(long[] nanos) {
        Arrays.sort(nanos);
        return Cost.ofNanos((double) nanos[nanos.length / 2]);
    }
}
