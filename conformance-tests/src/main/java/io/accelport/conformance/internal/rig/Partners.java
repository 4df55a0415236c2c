package io.accelport.conformance.internal.rig;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs the other side of a rule that needs two processes. */
@FunctionalInterface
public interface Partners {
    /**
     * Starts the rule's second half on a backend of its own.
     *
     * @param message what the first half tells it
     * @return its end, which fails with a {@link Violation} or {@link Inapplicable}; cancelling it stops the partner
     */
    CompletableFuture<Void> start(Subject subject, String ruleId, List<byte[]> message);
}
