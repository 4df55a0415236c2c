package io.accelport.vendortests;

import io.accelport.conformance.BackendConformance;
import io.accelport.doubles.DriverDouble;
import io.accelport.spi.BackendProvider;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The conformance suite on a fake driver, through each binding that this JDK has. The fake driver must end up clean. */
public abstract class DoubleConformance implements BackendConformance {
    /** At 20 the rules for sizes beyond 4 GiB run too, and take that much of the host's memory. */
    private static final long CAPACITY_GIB = Long.getLong("accelport.double.gib", 8);

    private Map<String, String> options = Map.of();

    /** Creates the suite. */
    protected DoubleConformance() {}

    /** Describes the fake driver. */
    protected abstract DriverDouble.Builder driver();

    @Override
    public double effort() {
        return 0.02;
    }

    @Override
    public Map<String, String> options() {
        return options;
    }

    @Override
    @TestFactory
    public Stream<DynamicTest> rules() {
        return throughEachBinding(rule -> !repeats(rule));
    }

    /** Returns the rules that take seconds. */
    @Tag("slow")
    @TestFactory
    public Stream<DynamicTest> generatedProgramsAndLeaks() {
        return throughEachBinding(DoubleConformance::repeats);
    }

    private static boolean repeats(DynamicTest rule) {
        return rule.getDisplayName().matches("[WU]\\d+ .*");
    }

    private Stream<DynamicTest> throughEachBinding(Predicate<DynamicTest> wanted) {
        Stream<String> bindings = Runtime.version().feature() >= 22 ? Stream.of("jna", "foreign") : Stream.of("jna");
        return bindings.flatMap(binding -> rulesThrough(binding, wanted));
    }

    private Stream<DynamicTest> rulesThrough(String binding, Predicate<DynamicTest> wanted) {
        DriverDouble driver = driver().capacity(CAPACITY_GIB << 30).build();
        options = new HashMap<>(driver.options());
        options.put("binding", binding);
        DynamicTest clean = DynamicTest.dynamicTest("The double saw no leak and no violation", () -> {
            try (driver) {
                driver.assertClean();
            }
        });
        return Stream.of(
                        BackendConformance.super.rules().filter(wanted).filter(rule -> !needsKernel(rule)),
                        withLentKernel().rules().filter(wanted).filter(DoubleConformance::needsKernel),
                        Stream.of(clean))
                .flatMap(tests -> tests)
                .map(test -> DynamicTest.dynamicTest(binding + ": " + test.getDisplayName(), test.getExecutable()));
    }

    private static boolean needsKernel(DynamicTest rule) {
        return rule.getDisplayName().matches("(K\\d+|D2|H7|U6) .*");
    }

    private BackendConformance withLentKernel() {
        return new BackendConformance() {
            @Override
            public double effort() {
                return DoubleConformance.this.effort();
            }

            @Override
            public BackendProvider provider() {
                return LentSelfTest.wrap(DoubleConformance.this.provider());
            }

            @Override
            public Map<String, String> options() {
                return options;
            }
        };
    }
}
