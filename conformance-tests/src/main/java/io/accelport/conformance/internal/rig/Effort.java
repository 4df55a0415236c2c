package io.accelport.conformance.internal.rig;

import java.time.Duration;

/**
 * How hard a run looks for faults.
 *
 * @param seed decides the generated programs
 * @param share scales the number of programs and of leak rounds; 1 is the default
 * @param search the least time for which each rule with generated programs goes on
 * @param shrinks whether a program that fails is shrunk and printed
 */
public record Effort(long seed, double share, Duration search, boolean shrinks) {
    /** The longest search that can be asked for, which is a week. */
    public static final int MOST_MINUTES = 7 * 24 * 60;

    /** Spreads the minutes over that many rules. */
    public static Effort of(long seed, double share, double minutes, long rules) {
        return new Effort(seed, share, Duration.ofMillis(Math.round(minutes * 60_000 / Math.max(1, rules))), true);
    }
}
