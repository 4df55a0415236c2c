package io.accelport.conformance.mutants;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.RuleRunner;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.spi.BackendProvider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Runs a rule on a {@link TestPlugin}. */
final class Trial {
    private Trial() {}

    /** The simulator keeps no memory for bytes that repeat, so the machine's own is no limit. */
    static Verdict run(BackendProvider plugin, Rule rule, Duration deadline, Path folder) {
        Limits limits = new Limits(
                deadline,
                Duration.ZERO,
                Long.MAX_VALUE,
                () -> Long.MAX_VALUE,
                new Effort(1, 0.05, Duration.ZERO, false));
        return RuleRunner.run(
                new Subject(plugin, Map.of("folder", folder.toString()), limits, Trial::inThisProcess), rule);
    }

    /** To the simulator, another of its backends is another process. */
    private static CompletableFuture<Void> inThisProcess(Subject subject, String ruleId, List<byte[]> message) {
        return CompletableFuture.runAsync(
                () -> {
                    Verdict verdict =
                            RuleRunner.runSecondHalf(subject, Rules.find(ruleId).orElseThrow(), message);
                    if (verdict.result() != Result.PASSED) {
                        throw Violation.inSecondProcess(verdict.message(), "");
                    }
                },
                task -> new Thread(task).start());
    }
}
