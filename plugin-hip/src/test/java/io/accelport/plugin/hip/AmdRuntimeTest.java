package io.accelport.plugin.hip;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.HsaStandIn;
import io.accelport.doubles.RealRuntime;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** AMD's own HIP runtime and compiler, above the CPU stand-in for HSA. Each test starts a JVM for them. */
@Tag("slow")
class AmdRuntimeTest {
    @Test
    @Tag("jdk25")
    void theSuiteAndTheAllocatorsStrategiesPass() {
        RealRuntime.HIP.runTests(AmdRuntimeSuite.class, AmdRuntimeCases.class, AmdStreamCases.class);
    }

    @Test
    void aKernelsFaultAbortsTheProcessAsTheManualSays() {
        assertThatThrownBy(() -> RealRuntime.HIP.runMain(Map.of(), Trap.class))
                .hasMessageContainingAll("ended with 134", "aborting with error");
    }

    static final class Trap {
        public static void main(String[] args) {
            Device device = Accelport.open().device("hip:0");
            KernelImage image = KernelImage.ofSource(
                    "extern \"C\" __global__ void " + HsaStandIn.TRAP_KERNEL + "() { __builtin_trap(); }");
            device.defaultStream().launch(device.loadModule(image).kernel(HsaStandIn.TRAP_KERNEL), LaunchShape.grid(1));
            device.synchronize();
        }
    }
}
