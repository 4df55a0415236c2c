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
    void print(List<BackendRun> runs) {
        runs.stream().filter(run -> !run.outcomes().isEmpty()).forEach(this::printBackend);
        for (BackendRun run : runs) {
            if (run.outcomes().isEmpty()) {
                line("Not run: " + run.title() + " is " + run.state() + ". "
                        + run.identity().reason());
            }
        }
        line(BackendRun.count(runs, Result.PASSED) + " passed, " + BackendRun.count(runs, Result.FAILED) + " failed, "
                + BackendRun.count(runs, Result.UNSUPPORTED) + " unsupported");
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
                    : verdict.result().label();
            table.row(verdict.rule().id(), result, verdict.rule().plainStatement());
        }
        terminal.print(table);
        line("");
        printUnsupported(run);
        run.outcomes().stream()
                .filter(outcome -> outcome.verdict().result() == Result.FAILED)
                .forEach(outcome -> printFailure(run, outcome));
    }

    private void printUnsupported(BackendRun run) {
        Map<String, String> idsByReason = new LinkedHashMap<>();
        for (Outcome outcome : run.outcomes()) {
            Verdict verdict = outcome.verdict();
            if (verdict.result() == Result.UNSUPPORTED) {
                idsByReason.merge(verdict.message(), verdict.rule().id(), (earlier, id) -> earlier + ", " + id);
            }
        }
        idsByReason.forEach((reason, ids) -> line("Unsupported " + ids + ": " + reason));
        if (!idsByReason.isEmpty()) {
            line("");
        }
    }

    private void printFailure(BackendRun run, Outcome outcome) {
        line("FAILED on " + run.type() + ": " + outcome.verdict().rule());
        line("  " + outcome.verdict().message());
        if (withDetail) {
            outcome.detail().lines().forEach(detail -> line("    " + detail.replace("\t", "  ")));
        }
        line("");
    }

    private void line(String text) {
        terminal.print(Text.oneLine(text));
    }
}
