package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rules.Rule;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a rule went.
 *
 * @param message what was expected and seen, or why the rule does not apply; mostly empty for a pass
 * @param probabilistic whether a faulty plugin can pass by the luck of timing
 * @param program Java source that repeats a failure; may be empty
 * @param failure where it went wrong, if that happened in this JVM
 */
public record Verdict(
        Rule rule,
        Result result,
        String message,
        Duration took,
        boolean probabilistic,
        String program,
        @Nullable Throwable failure) {
    /** The four ends of a rule. */
    public enum Result {
        PASSED,
        FAILED,
        /** The backend lacks the capability. */
        UNSUPPORTED,
        /** The rule holds for the backend, but this machine or run cannot test it. */
        UNTESTED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
