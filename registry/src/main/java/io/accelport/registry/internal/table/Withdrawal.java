package io.accelport.registry.internal.table;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a provider serves on after its jar or bundle has gone, until any new provider of its type replaces
 * it. Its code must stay loadable meanwhile.
 *
 * @param why a sentence that says what became of the jar or bundle
 * @param revokeAfter how long a drain may last if it comes to that, or null for no limit
 */
public record Withdrawal(
        String why, Patience patience, @Nullable Duration revokeAfter) {
    /** How long a successor is waited for. */
    public enum Patience {
        /** A standby takes over at once if it can; otherwise as {@link #TIMED}. */
        STANDBY_FIRST,
        /** For the successor timeout. */
        TIMED,
        /** Until one passes its self-test, since an update is known to be meant. */
        UNLIMITED
    }
}
