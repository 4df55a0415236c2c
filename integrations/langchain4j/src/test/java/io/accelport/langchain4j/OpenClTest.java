package io.accelport.langchain4j;

import io.accelport.doubles.RealRuntime;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class OpenClTest {
    @ParameterizedTest
    @EnumSource(names = {"POCL", "INTEL"})
    void thePortableKernelsGiveTheSameVectors(RealRuntime runtime) {
        runtime.runTests(SeededModelTest.class, GraphsTest.class, OnnxRuntimeTest.class);
    }
}
