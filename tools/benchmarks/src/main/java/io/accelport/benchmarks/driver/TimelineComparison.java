package io.accelport.benchmarks.driver;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import io.accelport.doubles.DriverDouble;
import java.util.ArrayList;
import java.util.List;

/** What a timeline and a named range add to a launch. On JDK 25, where the driver's calls hide least. */
public final class TimelineComparison {
    private static final String PEER = "never recorded";
    private static final int TURNS = 7;

    private TimelineComparison() {}

    public static List<Row> measure(Bench bench) {
        try (DriverDouble driver = DriverComparisons.cudaDouble()) {
            List<Row> turns = new ArrayList<>();
            for (int turn = 0; turn < TURNS; turn++) {
                turns.add(new Row(
                        "Launch with the timeline off, JDK 25",
                        run(bench, driver, "launch", "closed"),
                        PEER,
                        run(bench, driver, "launch", "never"),
                        Target.timeAtMost(1.05).withGarbageAtMost(0)));
            }
            Row off = Row.medianOf(turns);
            return List.of(
                    off,
                    new Row(
                            "Launch in a named range that nothing records, JDK 25",
                            run(bench, driver, "launchInRange", "closed"),
                            PEER,
                            off.theirs(),
                            Target.NONE),
                    new Row(
                            "Launch with the timeline on, JDK 25",
                            run(bench, driver, "launch", "open"),
                            PEER,
                            off.theirs(),
                            Target.NONE));
        }
    }

    private static Cost run(Bench bench, DriverDouble driver, String method, String timeline) {
        return bench.jmh(CudaBenchmark.class, method)
                .with("library", driver.library())
                .with("timeline", timeline)
                .onJdk(25)
                .run();
    }
}
