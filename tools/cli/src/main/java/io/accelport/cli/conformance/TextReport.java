package io.accelport.cli.conformance;

import io.accelport.cli.terminal.Table;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.conformance.internal.run.Identity;
import io.accelport.conformance.internal.run.IsolatedRunner.Outcome;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.spi.DeviceProperties;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The report for people. What went wrong comes last, where it stays on the screen. */
record TextReport(Terminal terminal, boolean withDetail) {
    void print(List<BackendRun> runs, long seed) {
        runs.stream().filter(run -> !run.outcomes().isEmpty()).forEach(this::printBackend);
        for (BackendRun run : runs) {
            if (run.outcomes().isEmpty()) {
                line("Not run: " + run.title() + " is " + run.state() + ". "
                        + run.identity().reason());
            }
        }
        line("Seed: " + seed);
        line(BackendRun.count(runs, Result.PASSED) + " passed, " + BackendRun.count(runs, Result.FAILED) + " failed, "
                + BackendRun.count(runs, Result.UNSUPPORTED) + " unsupported, "
                + BackendRun.count(runs, Result.UNTESTED) + " untested");
    }

    private void printBackend(BackendRun run) {
        line(run.title() + ", from " + run.status().source());
        if (run.identity().state() != Identity.State.OPEN) {
            line("Every rule fails. " + run.outcomes().get(0).verdict().message());
            line("");
            return;
        }
        line("Driver: " + run.identity().driver());
        List<DeviceProperties> devices = run.identity().devices();
        for (int i = 0; i < devices.size(); i++) {
            line("Device " + run.type() + ":" + i + ": " + devices.get(i));
        }
        line("");
        Table table = new Table("Rule", "Result", "Statement");
        for (Outcome outcome : run.outcomes()) {
            Verdict verdict = outcome.verdict();
            String result = verdict.result() == Result.FAILED
                    ? "FAILED"
                    : verdict.result().label() + (verdict.probabilistic() ? "*" : "");
            table.row(verdict.rule().id(), result, verdict.rule().plainStatement());
        }
        terminal.print(table);
        line("");
        if (run.outcomes().stream()
                .map(Outcome::verdict)
                .anyMatch(it -> it.probabilistic() && it.result() == Result.PASSED)) {
            line("* Probabilistic: the rule depends on timing, so a fault in ordering can go unseen in one run.");
            line("");
        }
        printReasons(run, Result.UNSUPPORTED, "Unsupported");
        printReasons(run, Result.UNTESTED, "Not tested here");
        printReasons(run, Result.PASSED, "Partly tested");
        run.outcomes().stream()
                .filter(outcome -> outcome.verdict().result() == Result.FAILED)
                .forEach(outcome -> printFailure(run, outcome));
    }

    private void printReasons(BackendRun run, Result result, String heading) {
        Map<String, String> idsByReason = new LinkedHashMap<>();
        for (Outcome outcome : run.outcomes()) {
            Verdict verdict = outcome.verdict();
            if (verdict.result() == result && !verdict.message().isEmpty()) {
                idsByReason.merge(verdict.message(), verdict.rule().id(), (earlier, id) -> earlier + ", " + id);
            }
        }
        idsByReason.forEach((reason, ids) -> line(heading + " " + ids + ": " + reason));
        if (!idsByReason.isEmpty()) {
            line("");
        }
    }

    private void printFailure(BackendRun run, Outcome outcome) {
        line("FAILED on " + run.type() + ": " + outcome.verdict().rule());
        line("  " + outcome.verdict().message());
        if (!outcome.verdict().program().isEmpty()) {
            line("  Save this as Repro.java:");
            line("");
            // It is printable ASCII, and its indentation matters to a reader.
            outcome.verdict().program().lines().forEach(terminal::print);
        }
        if (withDetail) {
            outcome.detail().lines().forEach(detail -> line("    " + detail.replace("\t", "  ")));
        }
        line("");
    }

    private void line(String text) {
        terminal.print(Text.oneLine(text));
    }
}
