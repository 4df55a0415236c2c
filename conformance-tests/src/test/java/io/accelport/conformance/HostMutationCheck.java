package io.accelport.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Recipe;
import io.accelport.conformance.internal.run.RuleRunner;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.plugin.host.HostProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The one test that {@code tools/scripts/mutate-host} gives to PIT; the build does not run it. It stops at the first rule
 * that fails. Each survivor costs a whole run, so it has only the quick rules for memory, copies, streams and events.
 */
class HostMutationCheck {
    private static final String QUICK = "C1,M,C2,C3,C4,C5,C6,C7,C8,S,E,A,O1,O2,O3,L4,L5,H3,H4,H8,W6,W8,W5,U1,U3,Z1";

    @Test
    void theHostKeepsTheRules() {
        Effort effort = new Effort(1, 0.02, Duration.ZERO, false);
        var subject = new Recipe("", List.of(), Map.of("devices", "2"), Duration.ofSeconds(10), Long.MAX_VALUE, effort)
                .subject(new HostProvider());
        for (String entry :
                System.getProperty("accelport.conformance.rules", QUICK).split(",", -1)) {
            for (Rule rule : Rules.select(entry)) {
                Verdict verdict = RuleRunner.run(subject, rule);
                assertThat(verdict.result())
                        .as("%s. %s", rule, verdict.message())
                        .isNotEqualTo(Verdict.Result.FAILED);
            }
        }
    }
}
