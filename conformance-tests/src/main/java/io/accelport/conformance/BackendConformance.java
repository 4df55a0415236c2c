package io.accelport.conformance;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.EffortProperties;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Recipe;
import io.accelport.conformance.internal.run.RuleRunner;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.spi.BackendProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/**
 * Gives a test class every rule of the SPI as a named test.
 *
 * <pre>{@code
 * class AcmeConformanceTest implements BackendConformance {
 *     public BackendProvider provider() {
 *         return new AcmeProvider();
 *     }
 * }
 * }</pre>
 *
 * <p>A rule that does not apply, such as one for a capability that the backend lacks, is skipped with the reason. A
 * backend that is unavailable or has no device fails every rule. The system property {@code accelport.conformance.rules}
 * picks rules or chapters, as in {@code E4,S}. The generated programs are the same in each build, unless {@code
 * accelport.conformance.seed} gives another seed; {@code accelport.conformance.minutes} lets them go on for that long.
 */
public interface BackendConformance {
    /**
     * Returns the provider to test. Each rule opens its own backend. A rule that needs a second process makes a new
     * instance of the test class there, and calls this method alone.
     */
    BackendProvider provider();

    /** Returns options for the backend. Others come from system properties and the environment, as usual. */
    default Map<String, String> options() {
        return Map.of();
    }

    /** Returns how long a rule may take before it counts as hung; a minute by default. Long rules get four times that. */
    default Duration deadline() {
        return Duration.ofMinutes(1);
    }

    /**
     * Returns the most memory that a rule may take, where that is less than half of what is free. With 8 GiB or less,
     * the rules for sizes beyond 4 GiB are skipped.
     */
    default long memoryLimit() {
        return Long.MAX_VALUE;
    }

    /**
     * Returns how many generated programs and leak rounds to run, as a multiple of the usual number; 1 by default. A
     * quick build or a slow emulator may do with 0.1, and then finds fewer faults. The system property {@code
     * accelport.conformance.effort} overrides it.
     *
     * @since 0.2
     */
    default double effort() {
        return 1;
    }

    /** Returns the tests. JUnit calls this. */
    @TestFactory
    default Stream<DynamicTest> rules() {
        BackendProvider provider = provider();
        List<String> classes = List.of(getClass().getName(), provider.getClass().getName());
        List<Rule> rules = Rules.select(System.getProperty("accelport.conformance.rules", ""));
        Effort effort = EffortProperties.read(effort(), Rules.generated(rules));
        Subject subject = new Recipe(
                        TestClassLocator.class.getName(), classes, options(), deadline(), memoryLimit(), effort)
                .subject(provider);
        return rules.stream().map(rule -> DynamicTest.dynamicTest(rule.toString(), () -> check(subject, rule)));
    }

    private static void check(Subject subject, Rule rule) {
        Verdict verdict = RuleRunner.run(subject, rule);
        switch (verdict.result()) {
            case PASSED -> {}
            case UNSUPPORTED -> throw new TestAbortedException(rule + ". Unsupported: " + verdict.message());
            case UNTESTED -> throw new TestAbortedException(rule + ". Not tested here: " + verdict.message());
            case FAILED ->
                throw new AssertionFailedError(
                        (rule + ". " + verdict.message() + "\n\n" + verdict.program()).strip(), verdict.failure());
        }
    }
}
