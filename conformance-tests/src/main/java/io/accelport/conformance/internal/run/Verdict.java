package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rules.Rule;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a rule went.
 *
 * @param message what was expected and seen, or why the rule does not apply; empty for a pass
 * @param failure where it went wrong, if that happened in this JVM
 */
public record Verdict(
        Rule rule,
        Result result,
        String message,
        Duration took,
        @Nullable Throwable failure) {
    /** The three ends of a rule. */
    public enum Result {
        PASSED,
        FAILED,
        UNSUPPORTED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
