package io.accelport.prove;

import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.prove.Outcome.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each step in a JVM of its own, within one time limit, and prints the report. */
@Command(
        name = "prove",
        header = "Try everything on one card, and print a report in Markdown.",
        description = {
            "It tests device 0 of a backend. Each step runs in another JVM, so a crash or a hang costs one step.",
            "Unless asked, it takes about 1 GiB of the card's memory at most, and provokes no fault."
        },
        sortOptions = false)
final class ProveCommand implements Callable<Integer> {
    /** A step may take this share of the time that is left, so that one hang leaves enough for the others. */
    private static final int SHARES = 3;

    private final Terminal terminal;

    @Option(names = "--type", paramLabel = "TYPE", description = "The backend (default: the best one but host).")
    private String type = "";

    @Option(
            names = "--steps",
            paramLabel = "LIST",
            split = ",",
            description = "Run only these steps: ${COMPLETION-CANDIDATES}.")
    private List<Step> chosen = new ArrayList<>();

    @Option(names = "--fill", description = "Also fill the card's memory, and run the rules for sizes beyond 4 GiB.")
    private boolean fill;

    @Option(names = "--fault", description = "Also run a kernel that writes to a wrong address. It may reset the card.")
    private boolean fault;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "The time for all steps (default: 460).")
    private int timeoutSeconds = 460;

    ProveCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (timeoutSeconds < 1) {
            throw new BadInputException("--timeout takes 1 or more seconds, but is " + timeoutSeconds);
        }
        long start = System.nanoTime();
        List<Step> steps = steps();
        Report report = new Report();
        String subject = type.strip().toLowerCase(Locale.ROOT);
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            terminal.note(step + " (" + (i + 1) + " of " + steps.size() + ")");
            Duration left = Duration.ofSeconds(timeoutSeconds).minusNanos(System.nanoTime() - start);
            Duration limit = left.dividedBy(Math.min(SHARES, steps.size() - i));
            long stepStart = System.nanoTime();
            Outcome outcome = StepProcess.run(step, subject, fill, limit, terminal.environment());
            if (step == Step.DEVICE) {
                if (outcome.result() != Result.PASSED) {
                    terminal.error("there is no device to prove: " + Text.oneLine(outcome.detail()));
                    return ExitStatus.FAILED;
                }
                subject = outcome.detail();
            }
            report.add(step, outcome, Duration.ofNanos(System.nanoTime() - stepStart));
        }
        terminal.print(report.toMarkdown(Duration.ofNanos(System.nanoTime() - start)));
        return report.hasFailure() ? ExitStatus.FAILED : ExitStatus.SUCCESS;
    }

    private List<Step> steps() {
        Set<Step> steps = chosen.isEmpty() ? EnumSet.range(Step.DEVICE, Step.FOREIGN) : EnumSet.copyOf(chosen);
        steps.add(Step.DEVICE);
        if (fill) {
            steps.add(Step.FILL);
        }
        if (fault) {
            steps.add(Step.FAULT);
        }
        return List.copyOf(steps);
    }
}
