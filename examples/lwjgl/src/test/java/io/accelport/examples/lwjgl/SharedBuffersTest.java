package io.accelport.examples.lwjgl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SharedBuffersTest {
    @Test
    void aKernelOfLwjglsReadsOurBufferAndWeReadItsResultInPlace() {
        assumeTrue(
                Boolean.parseBoolean(System.getenv("CI")) || Files.exists(Path.of("/etc/OpenCL/vendors/pocl.icd")),
                "PoCL (Debian's pocl-opencl-icd) is not installed");
        int[] values = new Random(1).ints(1 << 20, -40_000, 40_000).toArray();
        try (Accelport port = Accelport.open()) {
            Device device = port.device("opencl:0");

            assertThat(SharedBuffers.square(device, values))
                    .isEqualTo(Arrays.stream(values).map(value -> value * value).toArray());
            assertThat(device.memory().stats().allocations().added())
                    .as("buffers of ours: the input alone")
                    .isOne();
            assertThat(port.openHandles()).isEmpty();
        }
    }
}
