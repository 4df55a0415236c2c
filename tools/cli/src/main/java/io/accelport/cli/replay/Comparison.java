package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.CapacitySearch.Found;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.Outcome.Shortage;
import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One workload under the usual settings. The best fits and reserves least; of equals, the one tried first. */
final class Comparison {
    private static final List<String> USUAL = List.of(
            "",
            "max_split_size_mb:512",
            "max_split_size_mb:128",
            "roundup_power2_divisions:4",
            "expandable_segments:True",
            "backend:shared",
            "backend:stitched");

    /** It does nothing without a memory fraction. */
    private static final String COLLECTING = "garbage_collection_threshold:0.6";

    private final List<RunResult> ranked;
    private final @Nullable Evidence evidence;

    /** The settings under which the recorded run failed on a device of this size, if it did. */
    private final @Nullable CacheSettings failedUnder;

    /** Whether a run under those settings fails too. If not, what fragmented the memory is older than the history. */
    private final boolean reproduced;

    private final long capacity;
    private final Optional<Found> needed;
    private final Optional<Found> neededByPyTorch;

    Comparison(
            List<RunResult> runs,
            @Nullable Evidence evidence,
            @Nullable RunResult recordedFailure,
            CapacitySearch search) {
        this.evidence = evidence;
        failedUnder = recordedFailure == null ? null : recordedFailure.replay().settings();
        reproduced = recordedFailure == null || !recordedFailure.fits();
        ranked = runs.stream()
                .sorted(Comparator.comparing((RunResult run) -> !helps(run))
                        .thenComparingLong(
                                run -> run.fits() ? run.outcome().peakReserved() : -eventsSurvived(run.outcome())))
                .toList();
        capacity = search.tooSmall();
        boolean allRunOut = runs.stream().noneMatch(RunResult::fits);
        needed = allRunOut ? search.among(settingsOf(run -> true)) : Optional.empty();
        neededByPyTorch = allRunOut ? search.among(settingsOf(run -> !isOursAlone(run))) : Optional.empty();
    }

    private List<String> settingsOf(Predicate<RunResult> wanted) {
        return ranked.stream().filter(wanted).map(RunResult::settings).toList();
    }

    /** A run that fits proves nothing if the failed settings fit too, unless it maps pages and so cannot fragment as they did. */
    private boolean helps(RunResult run) {
        CacheSettings settings = run.replay().settings();
        if (!run.fits() || reproduced || failedUnder == null) {
            return run.fits();
        }
        return settings.strategy() == CacheSettings.Strategy.STITCHED
                ? failedUnder.strategy() != CacheSettings.Strategy.STITCHED
                : settings.expandableSegments() && !failedUnder.expandableSegments();
    }

    boolean anyHelps() {
        return helps(best());
    }

    private boolean canJudge() {
        return evidence == null || evidence.isEnough();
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
        json.put("best", anyHelps() && canJudge() ? best().settings() : null);
        json.put("caveat", caveat());
        json.put("needed_capacity", needed.map(Found::capacity));
        json.put("needed_settings", needed.map(Found::settings));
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
                    shortage == null
                            ? (helps(run) ? "" : "not shown to help")
                            : "out of memory at event " + shortage.event());
        }
        terminal.print(table);
        terminal.print("\n" + verdict());
    }

    private @Nullable String caveat() {
        if (evidence != null && !evidence.isEnough() && best().fits()) {
            return evidence.caveat();
        }
        return reproduced
                ? null
                : "The recorded settings ran out of memory, but fit here, so part of the cause is not in the history."
                        + " Only settings that map pages in another way are recommended.";
    }

    private String verdict() {
        if (ranked.stream().noneMatch(RunResult::fits)) {
            return "The workload runs out of memory under each of these settings, so no setting can help."
                    + moreMemory();
        }
        String caveat = caveat();
        if (caveat != null && !(anyHelps() && canJudge())) {
            return caveat;
        }
        return recommendation()
                + (evidence == null ? "" : "\n" + evidence.basis())
                + (caveat == null ? "" : "\n" + caveat);
    }

    private String moreMemory() {
        String text = needed.map(found -> "\nIt fits with " + describe(found)).orElse("");
        if (!neededByPyTorch.equals(needed)) {
            text += neededByPyTorch
                    .map(found -> "\nWith settings that PyTorch has too, it fits with " + describe(found))
                    .orElse("");
        }
        return text
                + (failedUnder == null
                        ? ""
                        : "\nWhat the program would have asked for after the failure is not in the file.");
    }

    private String describe(Found found) {
        return format(found.capacity() - capacity) + " more memory, " + format(found.capacity()) + " in all, under "
                + (found.settings().isEmpty() ? "the default settings" : Text.oneLine(found.settings())) + ".";
    }

    private String recommendation() {
        String verdict = "Least memory: " + describe(best());
        if (isOursAlone(best())) {
            verdict += ranked.stream()
                    .filter(run -> helps(run) && !isOursAlone(run))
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
