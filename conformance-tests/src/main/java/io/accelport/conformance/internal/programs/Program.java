package io.accelport.conformance.internal.programs;

import java.util.List;

/**
 * Steps, and how they are run.
 *
 * @param copies how many threads run the steps at once, each with memory, streams, events and bytes of its own
 * @param rounds how often each of them does
 */
record Program(List<Step> steps, int copies, int rounds) {
    Program(List<Step> steps) {
        this(steps, 1, 1);
    }

    Program with(List<Step> others) {
        return new Program(others, copies, rounds);
    }

    /** Tells whether a run on a faulty plugin may pass by the luck of timing. */
    boolean dependsOnTiming() {
        return copies > 1 || steps.stream().anyMatch(Step.Delay.class::isInstance);
    }
}
