package io.accelport.vendortests;

import io.accelport.conformance.BackendConformance;
import io.accelport.doubles.DriverDouble;
import io.accelport.spi.BackendProvider;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The conformance suite on a double, through each binding that this JDK has. The double must end up clean. */
public abstract class DoubleConformance implements BackendConformance {
    /** At 20 the rules for sizes beyond 4 GiB run too, and take that much of the host's memory. */
    private static final long CAPACITY_GIB = Long.getLong("accelport.double.gib", 8);

    private Map<String, String> options = Map.of();

    /** Creates the suite. */
    protected DoubleConformance() {}

    /** Describes the double. */
    protected abstract DriverDouble.Builder driver();

    @Override
    public Map<String, String> options() {
        return options;
    }

    @Override
    @TestFactory
    public Stream<DynamicTest> rules() {
        Stream<String> bindings = Runtime.version().feature() >= 22 ? Stream.of("jna", "foreign") : Stream.of("jna");
        return bindings.flatMap(this::rulesThrough);
    }

    private Stream<DynamicTest> rulesThrough(String binding) {
        DriverDouble driver = driver().capacity(CAPACITY_GIB << 30).build();
        options = new HashMap<>(driver.options());
        options.put("binding", binding);
        DynamicTest clean = DynamicTest.dynamicTest("The double saw no leak and no violation", () -> {
            try (driver) {
                driver.assertClean();
            }
        });
        return Stream.of(
                        BackendConformance.super.rules().filter(rule -> !needsKernel(rule)),
                        withLentKernel().rules().filter(DoubleConformance::needsKernel),
                        Stream.of(clean))
                .flatMap(tests -> tests)
                .map(test -> DynamicTest.dynamicTest(binding + ": " + test.getDisplayName(), test.getExecutable()));
    }

    private static boolean needsKernel(DynamicTest rule) {
        return rule.getDisplayName().matches("(K\\d+|D2|H7) .*");
    }

    private BackendConformance withLentKernel() {
        return new BackendConformance() {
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
