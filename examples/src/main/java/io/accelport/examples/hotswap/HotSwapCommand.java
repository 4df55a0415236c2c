package io.accelport.examples.hotswap;

import io.accelport.registry.BackendState;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.management.JMException;
import org.osgi.framework.BundleException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Swaps a server's backend while it serves, and reports what the callers and the JVM noticed. */
@Command(
        name = "hot-swap",
        showDefaultValues = true,
        description = "Swap a server's backend on Felix while it serves and verifies.")
public final class HotSwapCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(names = "--swaps", paramLabel = "N", description = "How often to swap.")
    private int swaps = 20;

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Option(names = "--device", paramLabel = "ID", description = "The device, whose plugin is the one swapped.")
    private String deviceId = "host:0";

    @Option(names = "--mode", description = "How to swap: beside, update or folder.")
    private Swapper.Mode mode = Swapper.Mode.BESIDE;

    @Option(names = "--threads", paramLabel = "N", description = "How many threads serve.")
    private int threads = 2;

    @Option(names = "--live-mib", paramLabel = "N", description = "How many MiB stay on the device throughout.")
    private int liveMib = 32;

    @Option(names = "--rest-micros", paramLabel = "N", description = "How long a thread rests after a request.")
    private int restMicros = 1000;

    @Option(
            names = "--broken-every",
            paramLabel = "N",
            description = "Make one swap in N one to a broken jar; 0 for none.")
    private int brokenEvery;

    @Option(names = "--between-millis", paramLabel = "N", description = "How long to serve between two swaps.")
    private int betweenMillis;

    @Option(names = "--warm-up", paramLabel = "N", description = "How many swaps come first, and are not counted.")
    private int warmUp;

    @Override
    public Integer call() throws IOException, BundleException, InterruptedException, JMException {
        if (swaps < 0 || swaps > 1_000_000 || threads < 1 || threads > 1000 || liveMib < 1 || restMicros < 0) {
            throw new BadArgumentException(
                    "Use 0 to 1000000 swaps, 1 to 1000 threads, at least 1 MiB and a rest of 0 or more.");
        }
        if (brokenEvery < 0 || brokenEvery == 1 || betweenMillis < 0 || warmUp < 0) {
            throw new BadArgumentException(
                    "Use 0, or 2 or more, for --broken-every, and 0 or more for --between-millis and --warm-up.");
        }
        Path scratch = Files.createTempDirectory("accelport-hot-swap-");
        Map<String, Number> figures;
        try {
            figures = run(scratch);
        } finally {
            deleteTree(scratch);
        }
        List<String> lines = figures.entrySet().stream()
                .map(it -> String.format(json ? "\"%s\": %s" : "%-22s %s", it.getKey(), it.getValue()))
                .toList();
        spec.commandLine().getOut().println(json ? "{" + String.join(", ", lines) + "}" : String.join("\n", lines));
        spec.commandLine().getOut().flush();
        return Long.valueOf(0).equals(figures.get("failures"))
                        && Long.valueOf(0).equals(figures.get("loaders_left"))
                ? 0
                : 1;
    }

    private Map<String, Number> run(Path scratch)
            throws IOException, BundleException, InterruptedException, JMException {
        Path jar = pluginJar();
        try (Swapper swapper = new Swapper(mode, jar, scratch);
                Server server = new Server(swapper.port().device(deviceId), liveMib, restMicros * 1000L)) {
            server.start(threads);
            server.slowestRequestNanos();
            JvmCensus first = JvmCensus.take(1);
            for (int i = 0; i < warmUp; i++) {
                swapper.swap();
                Thread.sleep(betweenMillis);
            }
            JvmCensus halfWay = first;
            int refused = 0;
            Histogram betweenSwaps = new Histogram();
            long[] pauses = new long[swaps];
            Histogram duringSwaps = new Histogram();
            for (int i = 0; i < swaps; i++) {
                if (i == swaps / 2) {
                    halfWay = JvmCensus.take(first.pluginLoaders());
                }
                // What came before the swap, such as the census's collections, is no pause of its making.
                server.slowestRequestNanos();
                server.timeRequests(duringSwaps);
                // Counted from the end, so that the last swap is a good one.
                if (brokenEvery > 0 && (swaps - i) % brokenEvery == 0) {
                    swapper.swapToBrokenJar();
                    refused++;
                } else {
                    swapper.swap();
                }
                server.timeRequests(null);
                pauses[i] = server.slowestRequestNanos();
                if (betweenMillis > 0) {
                    server.timeRequests(betweenSwaps);
                    Thread.sleep(betweenMillis);
                    server.timeRequests(null);
                }
            }
            JvmCensus last = JvmCensus.take(first.pluginLoaders());
            server.stopAndVerify();
            // Under a concurrent collector, compiled code that is still running keeps the classes that it inlined.
            long loaders = JvmCensus.take(first.pluginLoaders()).pluginLoaders();

            Arrays.sort(pauses);
            Map<String, Number> figures = new LinkedHashMap<>();
            figures.put("swaps", swaps);
            figures.put("refused", refused);
            figures.put("requests", server.requests());
            figures.put("failures", server.failures());
            figures.put("loaders_left", Math.max(0, loaders - first.pluginLoaders()));
            figures.put("longest_pause_ms", percentileMillis(pauses, 100));
            figures.put("p99_pause_ms", percentileMillis(pauses, 99));
            figures.put("median_pause_ms", percentileMillis(pauses, 50));
            figures.put("p99_request_ms", duringSwaps.percentileMillis(99));
            if (betweenMillis > 0) {
                figures.put("p99_between_swaps_ms", betweenSwaps.percentileMillis(99));
            }
            figures.put("resident_growth_kib", last.residentKib() - halfWay.residentKib());
            figures.put("metaspace_growth_kib", (last.metaspaceBytes() - halfWay.metaspaceBytes()) / 1024);
            figures.put("thread_growth", last.threads() - halfWay.threads());
            return figures;
        }
    }

    /** Finds the jar on our own class path that serves the device. */
    private Path pluginJar() {
        try (Accelport port = Accelport.open()) {
            DeviceType type = port.device(deviceId).id().type();
            return port.backends().stream()
                    .filter(it -> it.state() == BackendState.ACTIVE
                            && it.info().map(BackendInfo::type).equals(Optional.of(type)))
                    .map(it -> Path.of(it.source()))
                    .filter(Files::isRegularFile)
                    .findFirst()
                    .orElseThrow(() -> new BadArgumentException("The plugin of " + deviceId + " is not in a jar."));
        }
    }

    private static double percentileMillis(long[] sortedNanos, int percent) {
        int rank = (int) Math.ceil(sortedNanos.length * (percent / 100.0));
        return rank == 0 ? 0 : Math.round(sortedNanos[rank - 1] / 1e3) / 1e3;
    }

    private static void deleteTree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
