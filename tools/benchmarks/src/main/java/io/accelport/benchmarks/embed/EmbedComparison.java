package io.accelport.benchmarks.embed;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.util.List;

/** all-MiniLM-L6-v2 through Accelport and through ONNX Runtime, on the same cores. */
public final class EmbedComparison {
    private static final String PEER = "ONNX Runtime";
    private static final int TEXTS = 1500;

    private EmbedComparison() {}

    public static List<Row> onHost(Bench bench) {
        return measure(bench, "host:0", Target.speedAtLeast(1));
    }

    public static List<Row> onOpenCl(Bench bench) {
        return measure(bench, "opencl:0", Target.NONE);
    }

    private static List<Row> measure(Bench bench, String device, Target target) {
        ProcessBuilder command = Processes.command(
                bench.java(17),
                "-Dorg.slf4j.simpleLogger.log.ai.djl=error",
                "-cp",
                System.getProperty("java.class.path"),
                EmbedRun.class.getName(),
                device,
                TEXTS,
                bench.root().resolve("LICENSE"));
        // The peer's tokenizer would send telemetry.
        command.environment().put("DJL_OFFLINE", "true");
        List<String> lines = Processes.run(command).lines().toList();
        List<Cost> costs =
                lines.stream().skip(1).map(Double::valueOf).map(Cost::ofNanos).toList();
        String where = " on " + device + " (" + lines.get(0) + ")";
        return List.of(
                new Row("Embed a text, among " + TEXTS + where, costs.get(0), PEER, costs.get(1), target),
                new Row("Embed a text, alone" + where, costs.get(2), PEER, costs.get(3), Target.NONE));
    }
}
