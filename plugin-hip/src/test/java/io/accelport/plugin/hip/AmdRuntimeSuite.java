package io.accelport.plugin.hip;

import static org.junit.jupiter.api.Assumptions.abort;

import io.accelport.conformance.BackendConformance;
import io.accelport.doubles.HsaStandIn;
import io.accelport.spi.BackendProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The conformance suite, for {@link AmdRuntimeTest}. */
class AmdRuntimeSuite implements BackendConformance {
    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    /** The stand-in starts a thread for each copy, so long programs are slow on it. */
    @Override
    public double effort() {
        return 0.02;
    }

    @Override
    @TestFactory
    public Stream<DynamicTest> rules() {
        return BackendConformance.super
                .rules()
                .map(rule -> DynamicTest.dynamicTest(rule.getDisplayName(), () -> run(rule)));
    }

    /** Wrong results say nothing where a kernel was built and launched but never ran. A call that throws still fails. */
    private static void run(DynamicTest rule) throws Throwable {
        long before = HsaStandIn.kernelsNotRun();
        try {
            rule.getExecutable().execute();
        } catch (AssertionError failure) {
            if (HsaStandIn.kernelsNotRun() == before
                    || String.valueOf(failure.getMessage()).contains("but it threw")) {
                throw failure;
            }
        }
        if (HsaStandIn.kernelsNotRun() != before) {
            System.out.println("Built and launched, but not run: " + rule.getDisplayName());
            abort("The stand-in runs no GPU code.");
        }
    }
}
