package io.accelport.benchmarks.harness;

import java.util.List;

/** One round of some related measurements, each with Accelport and its peer run back to back. */
@FunctionalInterface
public interface Comparison {
    List<Row> measure(Bench bench);
}
