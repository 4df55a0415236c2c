package io.accelport.conformance;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The suite for one of the build's many backends: few generated programs and leak rounds, and those among the slow tests. */
public interface QuickConformance extends BackendConformance {
    @Override
    default double effort() {
        return 0.02;
    }

    @Override
    @TestFactory
    default Stream<DynamicTest> rules() {
        return BackendConformance.super.rules().filter(rule -> !repeats(rule));
    }

    @Tag("slow")
    @TestFactory
    default Stream<DynamicTest> generatedProgramsAndLeaks() {
        return BackendConformance.super.rules().filter(QuickConformance::repeats);
    }

    private static boolean repeats(DynamicTest rule) {
        return rule.getDisplayName().matches("[WU]\\d+ .*");
    }
}
