package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.Outcome.Shortage;
import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One workload under the usual settings. The best fits and reserves least; of equals, the one tried first. */
final class Comparison {
    private static final List<String> USUAL = List.of(
            "",
            "max_split_size_mb:512",
            "max_split_size_mb:128",
            "roundup_power2_divisions:4",
            "expandable_segments:True",
            "backend:stitched");

    /** It does nothing without a memory fraction. */
    private static final String COLLECTING = "garbage_collection_threshold:0.6";

    private static final Comparator<RunResult> BEST_FIRST = Comparator.comparing((RunResult run) -> !run.fits())
            .thenComparingLong(run -> run.fits() ? run.outcome().peakReserved() : -eventsSurvived(run.outcome()));

    private final List<RunResult> ranked;

    Comparison(List<RunResult> runs) {
        ranked = runs.stream().sorted(BEST_FIRST).toList();
    }

    /** The usual settings, and the user's own. */
    static List<String> candidates(String own, double fraction) {
        List<String> candidates = new ArrayList<>(USUAL);
        if (fraction < 1) {
            candidates.add(COLLECTING);
        }
        if (!candidates.contains(own)) {
            candidates.add(own);
        }
        return candidates;
    }

    RunResult best() {
        return ranked.get(0);
    }

    void addTo(Map<String, @Nullable Object> json) {
        json.put("best", best().fits() ? best().settings() : null);
        json.put("comparison", ranked.stream().map(Summary::figures).toList());
    }

    void print(Terminal terminal) {
        Table table = new Table(
                        "Settings", "Peak reserved", "/ requested", "Driver allocations", "Pages mapped", "Retries", "")
                .alignRight(1, 2, 3, 4, 5);
        for (RunResult run : ranked) {
            Outcome outcome = run.outcome();
            Shortage shortage = outcome.shortage();
            table.row(
                    run.name(),
                    run.fits() ? format(outcome.peakReserved()) : "-",
                    run.fits() ? run.overhead() : "-",
                    Text.count(outcome.stats().driverAllocations()),
                    Text.count(outcome.stats().pageMaps()),
                    Text.count(outcome.stats().allocationRetries()),
                    shortage == null ? "" : "out of memory at event " + shortage.event());
        }
        terminal.print(table);
        terminal.print("\n" + verdict());
    }

    private String verdict() {
        if (!best().fits()) {
            return "The workload runs out of memory under each of these settings.";
        }
        String verdict = "Least memory: " + describe(best());
        if (isOursAlone(best())) {
            verdict += ranked.stream()
                    .filter(run -> run.fits() && !isOursAlone(run))
                    .findFirst()
                    .map(run -> "\nOf those that PyTorch has too: " + describe(run))
                    .orElse("");
        }
        return verdict;
    }

    private String describe(RunResult run) {
        RunResult defaults = ranked.stream()
                .filter(other -> other.settings().isEmpty())
                .findFirst()
                .orElseThrow();
        long saved = defaults.outcome().peakReserved() - run.outcome().peakReserved();
        String gain = saved > 0 ? ", " + format(saved) + " less than the default" : "";
        return Text.oneLine(run.name()) + ", with " + format(run.outcome().peakReserved()) + " reserved"
                + (defaults.fits() ? gain : ", where the default runs out") + ".";
    }

    private static boolean isOursAlone(RunResult run) {
        return run.replay().settings().strategy() != CacheSettings.Strategy.NATIVE;
    }

    private static long eventsSurvived(Outcome outcome) {
        Shortage shortage = outcome.shortage();
        return shortage == null ? Long.MAX_VALUE : (shortage.pass() - 1) * outcome.eventsPerPass() + shortage.event();
    }
}
