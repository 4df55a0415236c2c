package io.accelport.benchmarks;

import io.accelport.benchmarks.driver.DriverComparisons;
import io.accelport.benchmarks.driver.OpenClLaunches;
import io.accelport.benchmarks.driver.TimelineComparison;
import io.accelport.benchmarks.embed.EmbedComparison;
import io.accelport.benchmarks.futures.FutureComparison;
import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Comparison;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.lookup.LookupComparison;
import io.accelport.benchmarks.lucene.SearchComparison;
import io.accelport.benchmarks.memory.AllocatorComparisons;
import io.accelport.benchmarks.memory.StitchedMemory;
import io.accelport.benchmarks.pipe.PipeComparison;
import io.accelport.benchmarks.report.Page;
import io.accelport.benchmarks.report.Results;
import io.accelport.benchmarks.startup.StartupComparison;
import io.accelport.benchmarks.swap.SwapComparison;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point of {@code tools/benchmarks/run}. */
@Command(
        name = "tools/benchmarks/run",
        description = "Times Accelport beside its peers, and prints each ratio against its target.",
        footer = "%nExits with 0 if all ran, whether or not it met its target, and with 1 if something could not run.")
public final class Main implements Callable<Integer> {
    private static final String STITCHED = "stitched";

    @Parameters(
            paramLabel = "NAME",
            description =
                    "replay, allocate, threads, live, lookup, native, cuda, opencl, graph, assertions, timeline, futures, "
                            + "pipe, startup, swap, embed, embed-opencl, lucene, lucene-opencl or stitched. All by default.")
    List<String> names = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "How often each side runs; 3 by default.")
    int rounds = 3;

    @Option(names = "--snapshots", paramLabel = "DIR", description = "Adds these PyTorch snapshots to 'stitched'.")
    @Nullable
    Path snapshots;

    @Option(names = "--write", description = "Renews these rows in docs/performance.md.")
    boolean write;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Map<String, Comparison> comparisons = new LinkedHashMap<>();
    private final List<String> notRun = new ArrayList<>();

    private Main() {
        comparisons.put("replay", AllocatorComparisons::replay);
        comparisons.put("allocate", AllocatorComparisons::allocate);
        comparisons.put("threads", AllocatorComparisons::threads);
        comparisons.put("live", AllocatorComparisons::live);
        comparisons.put("lookup", LookupComparison::measure);
        comparisons.put("native", DriverComparisons::nativeCall);
        comparisons.put("cuda", DriverComparisons::cuda);
        comparisons.put("opencl", OpenClLaunches::measure);
        comparisons.put("graph", OpenClLaunches::measureReplay);
        comparisons.put("assertions", DriverComparisons::assertions);
        comparisons.put("timeline", TimelineComparison::measure);
        comparisons.put("futures", FutureComparison::measure);
        comparisons.put("pipe", PipeComparison::measure);
        comparisons.put("startup", StartupComparison::measure);
        comparisons.put("swap", SwapComparison::measure);
        comparisons.put("embed", EmbedComparison::onHost);
        comparisons.put("embed-opencl", EmbedComparison::onOpenCl);
        comparisons.put("lucene", SearchComparison::onHost);
        comparisons.put("lucene-opencl", SearchComparison::onOpenCl);
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main()).setExpandAtFiles(false).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        checkUsage();
        Bench bench = new Bench(Path.of(System.getProperty("accelport.root", ".")));
        if (!names.isEmpty()) {
            comparisons.keySet().retainAll(names);
        }
        if (!comparisons.isEmpty()) {
            String machine = bench.describeMachine();
            Results results = new Results(measure(bench), machine);
            System.out.println(results.text());
            if (write) {
                Page.update(bench.root().resolve("docs"), results);
            }
        }
        if (names.isEmpty() || names.contains(STITCHED)) {
            System.out.println(StitchedMemory.table(bench, snapshots));
        }
        notRun.forEach(reason -> System.out.println("Not run: " + reason));
        return notRun.isEmpty() ? 0 : 1;
    }

    /** The comparisons take turns, so that one noisy spell cannot spoil every round of one. */
    private Map<String, List<Row>> measure(Bench bench) {
        Map<String, List<Row>> rows = new LinkedHashMap<>();
        for (int round = 1; round <= rounds; round++) {
            for (String name : List.copyOf(comparisons.keySet())) {
                System.err.println("round " + round + " of " + rounds + ": " + name);
                try {
                    List<Row> measured =
                            comparisons.getOrDefault(name, unused -> List.of()).measure(bench);
                    rows.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(measured);
                } catch (CannotRunException e) {
                    comparisons.remove(name);
                    notRun.add(name + ": " + e.getMessage());
                }
            }
        }
        rows.replaceAll((name, ofAllRounds) -> medians(ofAllRounds));
        return rows;
    }

    private static List<Row> medians(List<Row> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.work() + row.peer(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Row::medianOf)
                .toList();
    }

    private void checkUsage() {
        for (String name : names) {
            require(name.equals(STITCHED) || comparisons.containsKey(name), "There is no benchmark '" + name + "'.");
        }
        require(rounds > 0, "--rounds is at least 1.");
        require(snapshots == null || Files.isDirectory(snapshots), snapshots + " is not a folder.");
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new CommandLine.ParameterException(new CommandLine(this), otherwise);
        }
    }
}
