package io.accelport.benchmarks.pipe;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Pipes between two JVMs, beside bare sockets, {@code memcpy} and UCX. */
public final class PipeComparison {
    private static final String TENSOR = "A 64 MiB host tensor, ";
    private static final String ROUND_TRIP = "A 64-byte round trip ";
    private static final String TCP = "a blocking TCP socket";
    private static final String UNIX = "a blocking Unix socket";

    private final Map<String, Cost> costs = new HashMap<>();

    private PipeComparison(Bench bench) {
        try {
            Path folder = Files.createTempDirectory("accelport");
            try {
                Processes.run(NearEnd.command(bench.java(17), NearEnd.class, folder))
                        .lines()
                        .map(line -> line.split(" ", -1))
                        .forEach(words -> costs.put(
                                words[0], new Cost(Double.parseDouble(words[1]), Double.parseDouble(words[2]))));
            } finally {
                for (Path socket : Bench.filesIn(folder, "")) {
                    Files.delete(socket);
                }
                Files.delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Row> measure(Bench bench) {
        PipeComparison run = new PipeComparison(bench);
        Cost ring = run.of(Way.RING_TENSOR.name());
        List<Row> rows = new ArrayList<>();
        rows.add(run.row(TENSOR + "ring", Way.RING_TENSOR, UNIX, Way.BARE_UNIX_TENSOR, Target.speedAtLeast(1.3)));
        rows.add(new Row(TENSOR + "ring", ring, "memcpy", run.of(NearEnd.MEMCPY), Target.NONE));
        try {
            rows.add(new Row(TENSOR + "ring", ring, "UCX", Ucx.measure(Way.TENSOR_BYTES), Target.NONE));
        } catch (CannotRunException e) {
            System.err.println("Not run: the row for UCX. " + e.getMessage());
        }
        rows.add(run.row(TENSOR + "TCP", Way.TCP_TENSOR, TCP, Way.BARE_TCP_TENSOR, Target.speedAtLeast(0.85)));
        rows.add(run.row(TENSOR + "Unix socket", Way.UNIX_TENSOR, UNIX, Way.BARE_UNIX_TENSOR, Target.NONE));
        Target quick = Target.timeAtMost(1.5);
        rows.add(run.row(ROUND_TRIP + "with join(), ring", Way.RING_SHORT, UNIX, Way.BARE_UNIX_SHORT, quick));
        rows.add(run.row(ROUND_TRIP + "with join(), TCP", Way.TCP_SHORT, TCP, Way.BARE_TCP_SHORT, quick));
        rows.add(run.row(ROUND_TRIP + "in callbacks, TCP", Way.TCP_CALLBACKS, TCP, Way.BARE_TCP_SHORT, quick));
        return rows;
    }

    private Row row(String work, Way ours, String peer, Way theirs, Target target) {
        return new Row(work, of(ours.name()), peer, of(theirs.name()), target);
    }

    private Cost of(String name) {
        return Objects.requireNonNull(costs.get(name));
    }
}
