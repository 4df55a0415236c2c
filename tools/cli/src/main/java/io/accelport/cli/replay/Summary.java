package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.MemoryStats.Stat;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.Outcome.Agreement;
import io.accelport.cli.replay.simulation.Outcome.Mismatch;
import io.accelport.cli.replay.simulation.Outcome.Shortage;
import io.accelport.cli.replay.simulation.WorkloadReplay;
import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells people and scripts what one replay of a file found. */
record Summary(Path file, @Nullable Diagnosis diagnosis, RunResult result) {
    private static final int PASSES_SHOWN = 8;

    Map<String, @Nullable Object> json() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("file", file.toString());
        if (diagnosis == null) {
            json.put("mode", "trace");
        } else {
            json.put("mode", result.replay() instanceof WorkloadReplay ? "what_if" : "as_recorded");
            json.put("device", diagnosis.recording().device());
        }
        if (result.replay() instanceof WorkloadReplay replay) {
            json.put("capacity", replay.capacity());
            json.put("fraction", replay.settings().memoryFraction());
            json.put("passes", replay.passes());
        }
        json.put("events", result.outcome().eventsPerPass());
        json.put("rules", result.replay().rules().label());
        json.putAll(figures(result));
        if (diagnosis == null) {
            json.put("failed_requests", List.of());
        } else {
            diagnosis.addTo(json);
        }
        return json;
    }

    static Map<String, @Nullable Object> figures(RunResult result) {
        Outcome outcome = result.outcome();
        MemoryStats stats = outcome.stats();
        Shortage shortage = outcome.shortage();
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("settings", result.settings());
        put(json, "requested", stats.requestedBytes());
        put(json, "allocated", stats.allocatedBytes());
        put(json, "active", stats.activeBytes());
        put(json, "reserved", stats.reservedBytes());
        put(json, "segments", stats.segments());
        json.put("final_inactive_split", stats.inactiveSplitBytes().current());
        json.put("driver_mallocs", stats.driverAllocations());
        json.put("driver_frees", stats.driverFrees());
        json.put("num_alloc_retries", stats.allocationRetries());
        json.put("oom_event", shortage == null ? -1 : shortage.event());
        json.put("oom_pass", shortage == null ? -1 : shortage.pass());
        json.put("address_hash", hash(outcome));
        json.put("page_maps", outcome.pageMaps());
        json.put("ns_per_event", Math.round(outcome.nanosPerEvent() * 10) / 10.0);
        if (outcome.agreement() != null) {
            json.put("recorded_allocations", outcome.agreement().recorded());
            json.put("matched_addresses", outcome.agreement().matched());
            Mismatch first = outcome.agreement().first();
            json.put("mismatch_cause", first == null ? null : first.likelyCause());
        }
        return json;
    }

    String heading() {
        return Text.oneLine(file.toString()) + ": " + setUp();
    }

    String rules() {
        return "Rules: " + result.replay().rules().description();
    }

    /** What ran, and on what. */
    String setUp() {
        String events = Text.count(result.outcome().eventsPerPass()) + " events";
        String source = diagnosis == null
                ? events
                : events + " of device " + diagnosis.recording().device();
        if (!(result.replay() instanceof WorkloadReplay replay)) {
            return source + ", as recorded";
        }
        double fraction = replay.settings().memoryFraction();
        return source + (diagnosis == null ? "" : ", as a what-if")
                + (replay.passes() > 1 ? ", " + replay.passes() + " times" : "")
                + " on a simulated device of " + format(replay.capacity())
                + (fraction < 1 ? " with a memory fraction of " + fraction : "");
    }

    void print(Terminal terminal) {
        Outcome outcome = result.outcome();
        MemoryStats stats = outcome.stats();
        terminal.print(heading() + "\nSettings: " + Text.oneLine(result.name()) + "\n" + rules() + "\n");

        Table memory = new Table("", "Peak", result.fits() ? "At the end" : "At the failure").alignRight(1, 2);
        addRow(memory, "Requested", stats.requestedBytes());
        addRow(memory, "Allocated", stats.allocatedBytes());
        addRow(memory, "Active", stats.activeBytes());
        addRow(memory, "Reserved", stats.reservedBytes());
        if (stats.segments().peak() > 0) {
            memory.row(
                    "Free in split segments",
                    "",
                    format(stats.inactiveSplitBytes().current()));
            memory.row(
                    "Segments",
                    Text.count(stats.segments().peak()),
                    Text.count(stats.segments().current()));
        }
        terminal.print(memory);
        terminal.print("");

        Table rest = new Table("", "");
        rest.row("Reserved / requested", result.overhead());
        rest.row("Driver allocations", Text.count(stats.driverAllocations()));
        rest.row("Driver frees", Text.count(stats.driverFrees()));
        rest.row("Retries", Text.count(stats.allocationRetries()));
        if (outcome.pageMaps().stream().anyMatch(maps -> maps > 0)) {
            rest.row("Pages mapped by pass", byPass(outcome.pageMaps()));
        }
        rest.row(
                "Time per event",
                String.format(Locale.ROOT, "%,.0f ns", outcome.nanosPerEvent())
                        + (outcome.pageMaps().size() == 1 ? " (one pass, so with warm-up)" : ""));
        rest.row("Address hash", hash(outcome));
        Agreement agreement = outcome.agreement();
        if (agreement != null) {
            rest.row(
                    "Addresses as recorded",
                    Text.count(agreement.matched()) + " of " + Text.count(agreement.recorded()));
        }
        terminal.print(rest);
        if (diagnosis != null && !diagnosis.ranOut()) {
            diagnosis.printOwners(terminal);
        }
    }

    /** On standard error, so that it is seen with {@code --json} too. */
    void explainTrouble(Terminal terminal) {
        String shortage = shortage();
        if (shortage != null) {
            terminal.note(shortage);
        }
        String mismatch = mismatch();
        if (mismatch != null) {
            terminal.warn(mismatch);
        }
    }

    @Nullable
    String shortage() {
        Shortage shortage = result.outcome().shortage();
        if (shortage == null) {
            return null;
        }
        // The allocator advises a variable, which a replay ignores.
        return "Out of memory at event " + shortage.event() + (shortage.pass() > 1 ? " of pass " + shortage.pass() : "")
                + ".\n" + shortage.message().replace("ACCELPORT_ALLOC_CONF=", "--settings ");
    }

    @Nullable
    String mismatch() {
        Agreement agreement = result.outcome().agreement();
        Mismatch first = agreement == null ? null : agreement.first();
        if (agreement == null || first == null) {
            return null;
        }
        return String.format(
                Locale.ROOT,
                "%,d of %,d allocations did not get their recorded address. The first is entry %d of the history: %s,"
                        + " recorded at 0x%x and replayed at 0x%x. The likely cause: %s.",
                agreement.recorded() - agreement.matched(),
                agreement.recorded(),
                first.entry(),
                format(first.bytes()),
                first.recordedAddress(),
                first.replayedAddress(),
                first.likelyCause());
    }

    private static String byPass(List<Long> counts) {
        String first = counts.stream().limit(PASSES_SHOWN).map(String::valueOf).collect(Collectors.joining(", "));
        return counts.size() > PASSES_SHOWN ? first + " ... " + counts.get(counts.size() - 1) : first;
    }

    private static String hash(Outcome outcome) {
        return String.format("%016x", outcome.addressHash());
    }

    private static void put(Map<String, @Nullable Object> json, String name, Stat stat) {
        json.put("peak_" + name, stat.peak());
        json.put("final_" + name, stat.current());
    }

    private static void addRow(Table table, String name, Stat bytes) {
        table.row(name, format(bytes.peak()), format(bytes.current()));
    }
}
