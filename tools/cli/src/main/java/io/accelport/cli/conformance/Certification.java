package io.accelport.cli.conformance;

import io.accelport.cli.conformance.Providers.Found;
import io.accelport.cli.terminal.Progress;
import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.run.Identity;
import io.accelport.conformance.internal.run.Identity.State;
import io.accelport.conformance.internal.run.IsolatedRunner;
import io.accelport.conformance.internal.run.IsolatedRunner.Outcome;
import io.accelport.conformance.internal.run.Recipe;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs rules on the provider that would serve a type. */
record Certification(
        List<Rule> rules,
        Map<String, String> options,
        Duration deadline,
        long memoryBytes,
        Effort effort,
        Progress progress) {

    /**
     * Tries a type's providers, best first, and returns all up to the one that was tested. One that fails while it opens
     * is not passed over, since a standby's pass would then be taken for its own.
     *
     * @param askedFor whether it is a failure that none can be used
     */
    List<BackendRun> ofType(List<Found> providers, boolean askedFor) {
        List<BackendRun> runs = new ArrayList<>();
        for (Found provider : providers) {
            BackendRun run = provider.isBroken() ? mention(provider) : test(provider);
            runs.add(run);
            if (!run.outcomes().isEmpty()) {
                return runs;
            }
        }
        if (askedFor) {
            runs.set(0, failEveryRule(runs.get(0)));
        }
        return runs;
    }

    static BackendRun mention(Found broken) {
        return new BackendRun(
                broken.status(), Identity.notOpen(State.BROKEN, broken.status().reason()), List.of());
    }

    private BackendRun test(Found provider) {
        Recipe recipe =
                new Recipe(PluginLocator.class.getName(), provider.locator(), options, deadline, memoryBytes, effort);
        String type = provider.type().orElseThrow();
        try (IsolatedRunner runner = new IsolatedRunner(recipe)) {
            progress.update(type + ": opening");
            BackendRun opened = new BackendRun(provider.status(), runner.identify(), List.of());
            if (opened.identity().state() != State.OPEN) {
                return opened.identity().state() == State.BROKEN ? failEveryRule(opened) : opened;
            }
            List<Outcome> outcomes = new ArrayList<>();
            for (Rule rule : rules) {
                progress.update(
                        type + ": rule " + rule.id() + " (" + (outcomes.size() + 1) + " of " + rules.size() + ")");
                outcomes.add(runner.run(rule));
            }
            return new BackendRun(provider.status(), opened.identity(), outcomes);
        }
    }

    private BackendRun failEveryRule(BackendRun run) {
        String message = "Expected a backend with a device, but it is " + run.state() + ": "
                + run.identity().reason();
        return new BackendRun(
                run.status(),
                run.identity(),
                rules.stream()
                        .map(rule -> new Outcome(
                                new Verdict(rule, Result.FAILED, message, Duration.ZERO, false, "", null), ""))
                        .toList());
    }
}
