package io.accelport.plugin.opencl;

import io.accelport.doubles.RealRuntime;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The tests that Debian's PoCL passes, on the other real drivers. */
@Tag("slow")
class OtherDriversTest {
    @ParameterizedTest
    @EnumSource(names = {"POCL_7", "INTEL"})
    void theSuiteAndSwapsUnderLoadPassOn(RealRuntime driver) {
        driver.runTests(OpenClConformanceTest.class, SwapUnderLoadTest.class, CheckedLaunchTest.class);
    }
}
