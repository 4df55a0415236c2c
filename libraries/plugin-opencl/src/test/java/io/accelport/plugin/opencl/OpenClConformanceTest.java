package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.conformance.BackendConformance;
import io.accelport.doubles.RealRuntime;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.Handover;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource(Pocl.BINDINGS)
class OpenClConformanceTest implements BackendConformance {
    @Parameter
    String binding = "auto";

    @BeforeAll
    static void needsPocl() {
        Pocl.require();
    }

    @Override
    public double effort() {
        return 0.02;
    }

    @Override
    public BackendProvider provider() {
        return new OpenClProvider();
    }

    @Override
    public Map<String, String> options() {
        return Map.of("binding", binding);
    }

    @Override
    @TestFactory
    public Stream<DynamicTest> rules() {
        return BackendConformance.super.rules().filter(rule -> !takesSeconds(rule));
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> generatedProgramsLeaksAndHugeCopies() {
        return BackendConformance.super.rules().filter(OpenClConformanceTest::takesSeconds);
    }

    private static boolean takesSeconds(DynamicTest rule) {
        return rule.getDisplayName().matches("([WU]\\d+|C9|C10) .*");
    }

    @Test
    void theRulesMeetTheChosenDriverAndBindingAndEveryCapability() {
        try (Backend backend = provider().open(BackendContext.of(options()))) {
            RealRuntime driver = RealRuntime.current().orElse(RealRuntime.POCL);
            assertThat(backend.devices().count()).isGreaterThanOrEqualTo(driver == RealRuntime.INTEL ? 1 : 2);
            assertThat(backend.driver())
                    .contains(
                            switch (driver) {
                                case INTEL -> "Intel(R) OpenCL 2026.";
                                case POCL_7 -> "Portable Computing Language 7.";
                                default -> "Portable Computing Language";
                            })
                    .containsIgnoringCase(binding);
            assertThat(backend.capability(Handover.class)).isPresent();
            assertThat(backend.capability(PinnedMemory.class)).isPresent();
            assertThat(backend.capability(Kernels.class)).isPresent();
            assertThat(backend.capability(AssertionMemory.class)).isPresent();
        }
    }
}
