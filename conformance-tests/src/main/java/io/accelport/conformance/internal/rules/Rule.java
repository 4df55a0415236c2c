package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Rig;
import java.util.function.Consumer;

/**
 * One promise of the SPI and its check.
 *
 * @param id a chapter's letter and a number, which is never given to another rule
 * @param secondHalf what another process does, for a rule that needs one
 */
public record Rule(String id, String statement, Consumer<Rig> check, Consumer<Rig> secondHalf) {
    public Rule(String id, String statement, Consumer<Rig> check) {
        this(id, statement, check, rig -> {
            throw new IllegalStateException("Rule " + id + " has no second half.");
        });
    }

    /** Returns the statement without its Markdown. */
    public String plainStatement() {
        return statement.replace("`", "");
    }

    @Override
    public String toString() {
        return id + " " + plainStatement();
    }
}
