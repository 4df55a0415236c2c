package io.accelport.benchmarks.pipe;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Jmh;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.util.ArrayList;
import java.util.List;

/** A pipe beside a bare socket of the same kind. */
public final class PipeComparison {
    static final int SHORT_BYTES = 64;
    static final int TENSOR_BYTES = 64 << 20;

    private static final String PEER = "a blocking socket";

    private PipeComparison() {}

    public static List<Row> measure(Bench bench) {
        List<Row> rows = new ArrayList<>();
        for (Loopback socket : Loopback.values()) {
            rows.add(new Row(
                    "A 64 MiB host tensor, " + (socket == Loopback.TCP ? "TCP" : "Unix socket"),
                    pipe(bench, socket, "tensor").run(),
                    PEER,
                    bare(bench, socket, TENSOR_BYTES),
                    Target.speedAtLeast(0.85)));
        }
        Cost blocking = pipe(bench, Loopback.TCP, "roundTrip").run();
        Cost bare = bare(bench, Loopback.TCP, SHORT_BYTES);
        Cost chained = pipe(bench, Loopback.TCP, "chainedRoundTrips")
                .with("callbacks", true)
                .run();
        rows.add(new Row("A 64-byte round trip in callbacks, TCP", chained, PEER, bare, Target.timeAtMost(1.5)));
        rows.add(new Row("A 64-byte round trip with join(), TCP", blocking, PEER, bare, Target.timeAtMost(1.5)));
        return rows;
    }

    private static Jmh pipe(Bench bench, Loopback socket, String method) {
        return bench.jmh(PipeBenchmark.class, method).with("socket", socket).longWarmUp();
    }

    private static Cost bare(Bench bench, Loopback socket, int bytes) {
        return bench.jmh(SocketBenchmark.class, "exchange")
                .with("socket", socket)
                .with("bytes", bytes)
                .longWarmUp()
                .run();
    }
}
