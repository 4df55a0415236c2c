package io.accelport.benchmarks.futures;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.util.ArrayList;
import java.util.List;

/** A launch and a wait for it, with {@code completion().join()} and with {@code synchronize()}. */
public final class FutureComparison {
    private FutureComparison() {}

    public static List<Row> measure(Bench bench) {
        List<Row> rows = new ArrayList<>();
        rows.addAll(measure(bench, "host:0", 17));
        rows.addAll(measure(bench, "opencl:0", 17));
        rows.addAll(measure(bench, "opencl:0", 25));
        return rows;
    }

    private static List<Row> measure(Bench bench, String device, int jdk) {
        String output = Processes.run(Processes.command(
                bench.java(jdk),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Waits.class.getName(),
                device));
        return output.lines()
                .map(line -> line.split(" ", -1))
                .map(fields -> new Row(
                        "Joining a future for " + Long.parseLong(fields[0]) / 1000.0 + " ms of work on " + device
                                + ", JDK " + jdk,
                        Cost.ofNanos(Double.parseDouble(fields[1])),
                        "a blocking wait",
                        Cost.ofNanos(Double.parseDouble(fields[2])),
                        Target.timeAtMost(1.15)))
                .toList();
    }
}
