package io.accelport.plugin.hip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.runtime.Accelport;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DriverException;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.VirtualMemory;
import io.accelport.vendortests.GpuContract;
import io.accelport.vendortests.Rig;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class HipPluginTest implements GpuContract {
    @Override
    public Vendor vendor() {
        return Vendor.HIP;
    }

    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    @Test
    void leavesTheDeviceThatOtherCodeSet() {
        try (Rig rig = rig();
                DriverLibrary library = Rig.load(rig.driver().library());
                Scratch scratch = Scratch.open()) {
            HipApi neighbour = library.bind(MethodHandles.lookup(), HipApi.class);
            neighbour.hipSetDevice(1);
            assertThat(rig.driver().deviceOf(rig.holding(0, new byte[1]))).isZero();
            long current = scratch.word();
            neighbour.hipGetDevice(current);
            assertThat(scratch.getInt(current)).isOne();
        }
    }

    @Test
    void offersNoVirtualMemoryOnRelease52WhoseMappingDoesNothing() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).hip5())) {
            assertThat(rig.backend().driver()).startsWith("HIP runtime 5.2.21153");
            assertThat(rig.backend().capability(VirtualMemory.class)).isEmpty();
        }
    }

    @Test
    void aMappingThatFailsInSilenceIsReportedAndNeverUnmapped() {
        try (Rig rig = rig()) {
            VirtualMemory memory = rig.capability(VirtualMemory.class);
            rig.on(0, () -> {
                long size = memory.granularity(0);
                long range = memory.reserve(0, 2 * size);
                long[] pages = {memory.createPage(0, size), memory.createPage(0, size)};
                rig.driver().set("unmappable_address", range + size);

                assertThatExceptionOfType(DriverException.class)
                        .isThrownBy(() -> memory.mapAll(0, range, size, pages, () -> {}))
                        .withMessageContaining("mapped no page at 0x" + Long.toHexString(range + size));

                assertThat(rig.driver().calls("hipMemUnmap")).isOne();
                memory.destroyPage(0, pages[0], size);
                memory.destroyPage(0, pages[1], size);
                memory.unreserve(0, range, 2 * size);
            });
        }
    }

    @Test
    void bothOfTheCodesForNoGpuMeanNoDevice() {
        assertUnavailable(DriverDouble.builder(vendor()).hip5().devices(0).build())
                .withMessageContainingAll("has no device", "code 101");
        assertUnavailable(DriverDouble.builder(vendor()).devices(0).build())
                .withMessageContainingAll("has no device", "code 100");
    }

    @Test
    void refusesAReleaseWithOtherAttributeNumbers() {
        assertUnavailable(DriverDouble.builder(vendor())
                        .set("version", 40_421_000)
                        .build())
                .withMessageContainingAll("4.4.21000", "too old");
    }

    @Test
    void refusesMoreThreadsAlongAnAxisThanTheRuntimeCounts() {
        try (Rig rig = rig()) {
            assertRefused(rig, LaunchShape.grid(1 << 24).withBlock(256), "2^32");
            assertRefused(rig, LaunchShape.grid(1, 1, 1 << 30).withBlock(1, 1, 4), "2^32");
            assertThat(rig.driver().calls("hipModuleLaunchKernel")).isZero();
        }
    }

    @Test
    void answersToCudaOnRequestAndKeepsItsRealType() {
        try (DriverDouble driver = DriverDouble.of(vendor());
                Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                        .provider(provider())
                        .backendOption("hip", "library", driver.library().toString())
                        .alias("cuda", "hip"))) {
            assertThat(port.device("cuda:1").id()).hasToString("hip:1");
        }
    }

    @Test
    void prefersItsOwnOlderVariableToCudas() {
        assertThat(provider().configHook().environmentVariables())
                .containsExactly("PYTORCH_HIP_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF");
    }
}
