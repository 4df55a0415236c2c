package io.accelport.conformance.mutants;

import java.util.ArrayDeque;
import java.util.Deque;

/** Calls that a mutant keeps back, and makes only when another call comes. */
final class Backlog {
    static final String WAITS = "synchronizeStream synchronizeDevice";

    private Backlog() {}

    /** Returns the calls that are waiting. */
    static Deque<Call> keep(Faults faults, String keptBack, String trigger, boolean newestFirst) {
        Deque<Call> calls = new ArrayDeque<>();
        faults.instead(keptBack, calls::add).before(trigger, unused -> {
            while (!calls.isEmpty()) {
                (newestFirst ? calls.removeLast() : calls.removeFirst()).proceed();
            }
        });
        return calls;
    }
}
