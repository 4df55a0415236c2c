package io.accelport.benchmarks.swap;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import io.accelport.examples.Examples;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the hot-swap example in a fresh JVM for each way, where swaps alternate with periods of plain serving. */
public final class SwapComparison {
    private SwapComparison() {}

    public static List<Row> measure(Bench bench) {
        return List.of(
                measure(bench, "beside", "a bundle installed beside"),
                measure(bench, "update", "a bundle updated in place"),
                measure(bench, "folder", "a jar in a watched folder"));
    }

    private static Row measure(Bench bench, String mode, String way) {
        String figures = Processes.run(Processes.command(
                bench.java(17),
                "-cp",
                System.getProperty("java.class.path"),
                Examples.class.getName(),
                "hot-swap",
                "--json",
                "--mode=" + mode,
                "--warm-up=30",
                "--swaps=100",
                "--between-millis=30",
                "--threads=8",
                "--rest-micros=4000"));
        return new Row(
                "99th percentile of requests during swaps, " + way,
                cost(figures, "p99_request_ms"),
                "requests between swaps",
                cost(figures, "p99_between_swaps_ms"),
                Target.timeAtMost(1.5));
    }

    private static Cost cost(String json, String key) {
        Matcher value = Pattern.compile('"' + key + "\": ([\\d.E-]+)").matcher(json);
        if (!value.find()) {
            throw new CannotRunException("The example did not report " + key + ": " + json);
        }
        return Cost.ofNanos(Double.parseDouble(value.group(1)) * 1e6);
    }
}
