package io.accelport.benchmarks.lucene;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.util.List;

/** A nearest-neighbour query on a device, and as Lucene's own exact search. */
public final class SearchComparison {
    private SearchComparison() {}

    public static List<Row> onHost(Bench bench) {
        return measure(bench, "host:0");
    }

    public static List<Row> onOpenCl(Bench bench) {
        return measure(bench, "opencl:0");
    }

    private static List<Row> measure(Bench bench, String device) {
        String path = System.getProperty("java.class.path");
        List<Cost> costs = Processes.run(
                        Processes.command(bench.java(17), "-cp", path, SearchRun.class.getName(), device))
                .lines()
                .map(Double::valueOf)
                .map(Cost::ofNanos)
                .toList();
        String work = "The best " + SearchRun.HITS + " of " + SearchRun.VECTORS + " vectors on " + device;
        return List.of(new Row(work, costs.get(0), "Lucene's exact search", costs.get(1), Target.NONE));
    }
}
