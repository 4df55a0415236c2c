package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Violation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs a theme's programs one after the other on one backend, and explains the first that fails. */
public final class Search {
    private static final int LONGEST_HISTORY = 100_000;
    private static final int LONGEST_PRINTED = 1000;

    private final Rig rig;
    private final Theme theme;
    private final Shape shape;
    private final Effort effort;
    private final Duration deadline;

    private Search(Rig rig, Theme theme) {
        this.rig = rig;
        this.theme = theme;
        shape = Shape.of(rig);
        effort = rig.subject().limits().effort();
        deadline = rig.subject().limits().deadline();
    }

    /** Checks a rule. */
    public static void run(Rig rig, Theme theme) {
        rig.askForMoreTime();
        new Search(rig, theme).run();
    }

    /** Returns an action that runs a theme's first programs without their delays, and the same ones each time. */
    public static Runnable rehearsal(Rig rig, Theme theme, int count) {
        Search search = new Search(rig, theme);
        Stage stage = new Stage(rig.session());
        List<Program> programs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Program program = search.program(i);
            programs.add(program.with(program.steps().stream()
                    .filter(step -> !(step instanceof Step.Delay))
                    .toList()));
        }
        return () -> programs.forEach(program -> search.execute(stage, program)
                .filter(failure -> failure.kind() != Kind.NO_ROOM)
                .ifPresent(failure -> {
                    throw new Violation(failure.expected(), failure.seen(), failure.cause());
                }));
    }

    private Program program(int index) {
        return theme.program(shape, effort.seed(), index, effort.share());
    }

    private Optional<Failure> execute(Stage stage, Program program) {
        return new Execution(stage, shape, program, step -> false).run(deadline);
    }

    /** A slow device gets fewer programs, so that it does not fail for being slow. */
    private void run() {
        Stage stage = new Stage(rig.session());
        int count = theme.count(shape, effort.share());
        long start = System.nanoTime();
        int index = 0;
        int refused = 0;
        String refusal = "";
        for (long spent = 0;
                spent < effort.search().toNanos() || (index < count && spent < deadline.toNanos());
                spent = System.nanoTime() - start) {
            Program program = program(index);
            if (program.dependsOnTiming()) {
                rig.dependOnTiming();
            }
            Optional<Failure> failure = execute(stage, program);
            if (failure.isPresent() && failure.get().kind() != Kind.NO_ROOM) {
                throw explain(index, program, failure.get());
            } else if (failure.isPresent()) {
                refused++;
                refusal = failure.get().seen();
            }
            index++;
        }
        if (refused == index) {
            throw Inapplicable.here("No program got its memory: " + refusal);
        }
        if (refused > 0 || index < count) {
            rig.note((index - refused) + " of " + Math.max(index, count) + " programs ran. "
                    + (refused > 0 ? "Memory was refused: " + refusal : "The time for this rule was up."));
        }
    }

    private Violation explain(int index, Program program, Failure first) {
        String origin = "That is program " + index + " of seed " + effort.seed();
        if (!effort.shrinks() || first.kind() == Kind.CLEAN_UP) {
            return new Violation(first.expected(), first.seen(), first.cause()).adding(origin + ".", "");
        }
        Replays replays = new Replays(rig, shape, first.kind()).allow(deadline);
        Shrinker shrinker = new Shrinker(shape, replays, program, first);
        // A fault may need what earlier programs did to the backend.
        boolean recurs = shrinker.recurs(program.copies() > 1 ? program : shrinker.program())
                || history(index).filter(shrinker::recurs).isPresent();
        if (recurs) {
            shrinker.shrink();
        }
        Program shrunk = shrinker.program();
        Failure failure = shrinker.failure();
        String outcome = ". It did not fail again on a newly opened backend, so it is not shrunk.";
        if (recurs) {
            outcome = ", shrunk from " + program.steps().size() + " to "
                    + shrunk.steps().size() + " steps."
                    + Diagnosis.rule(shrunk, failure, replays.allow(deadline.dividedBy(4)))
                            .map(rule -> " They point to rule " + rule + ".")
                            .orElse("");
        }
        Violation violation = new Violation(failure.expected(), failure.seen(), failure.cause());
        String source = shrunk.steps().size() > LONGEST_PRINTED
                ? ""
                : new JavaSource(rig, shape, shrunk, failure)
                        .text("Rule " + rig.ruleId() + ". " + violation.getMessage(), origin + outcome);
        return violation.adding(origin + outcome, source);
    }

    private Optional<Program> history(int last) {
        List<Step> steps = new ArrayList<>();
        for (int index = last; index >= 0 && steps.size() < LONGEST_HISTORY; index--) {
            steps.addAll(0, program(index).steps());
        }
        return last == 0 ? Optional.empty() : Optional.of(new Program(steps));
    }
}
