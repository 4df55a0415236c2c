package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.gpu.ParameterSlot;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.vendortests.CompilerContract;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real hiprtc. */
@Tag("slow")
class HiprtcTest implements CompilerContract {
    @Override
    public HipProvider provider() {
        return new HipProvider();
    }

    @Override
    public Path compilerLibrary() {
        return Prerequisites.condaEnvironment("rocm", "hip-runtime-amd=6.3.3").resolve("lib/libhiprtc.so.6");
    }

    @Override
    public String architecture() {
        return "gfx942";
    }

    @Override
    public List<String> unknownArchitectures() {
        return List.of("gfx999", "gfx942:bogus+", "gfx1100:xnack+", "sm_90");
    }

    @Test
    void theMetadataGivesTheParametersAndNoneOfTheHiddenOnes() {
        byte[] binary = compile(KernelImage.ofSource("""
                #include <hip/hip_runtime.h>
                struct Large { double values[40]; };
                extern "C" __global__ void k(char flag, Large large, int *out) { out[blockDim.x] = large.values[flag]; }
                """), "gfx90a:xnack-");
        assertThat(new String(binary, ISO_8859_1)).contains("hidden_", "gfx90a:xnack-");
        ByteBuffer bundle = ByteBuffer.wrap(OffloadBundleTest.bundle("gfx90a:xnack-", binary));

        assertThat(OffloadBundle.codeObject(bundle, "gfx90a").flatMap(file -> CodeObject.slots(file, "k")))
                .hasValue(List.of(
                        new ParameterSlot(0, 1, ParameterSlot.UNKNOWN),
                        new ParameterSlot(8, 320, ParameterSlot.UNKNOWN),
                        new ParameterSlot(328, 8, ParameterSlot.POINTER)));
        assertThat(OffloadBundle.codeObject(bundle, "gfx90")).isEmpty();
    }
}
