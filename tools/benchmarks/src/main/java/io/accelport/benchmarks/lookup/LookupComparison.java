package io.accelport.benchmarks.lookup;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.util.List;

/** Lookups and guards, in reads of a {@link ThreadLocal}. */
public final class LookupComparison {
    private static final String PEER = "a ThreadLocal read";

    private LookupComparison() {}

    public static List<Row> measure(Bench bench) {
        Cost read = run(bench, "threadLocal");
        return List.of(
                new Row("Look a device up by type", run(bench, "lookup"), PEER, read, reads(2)),
                new Row("A device guard that changes nothing", run(bench, "deviceGuard"), PEER, read, reads(6)),
                new Row("A stream guard that changes nothing", run(bench, "streamGuard"), PEER, read, reads(6)));
    }

    private static Target reads(int count) {
        return Target.timeAtMost(count).withGarbageAtMost(0);
    }

    private static Cost run(Bench bench, String method) {
        return bench.jmh(LookupBenchmark.class, method).run();
    }
}
