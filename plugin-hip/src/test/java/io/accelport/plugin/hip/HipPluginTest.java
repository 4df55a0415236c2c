package io.accelport.plugin.hip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.VirtualMemory;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.GpuContract;
import io.accelport.vendortests.Rig;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HipPluginTest implements GpuContract {
    static final int RELEASE_7 = 70_051_831;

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

    @ParameterizedTest
    @CsvSource({"50731921, false", "60140093, false", "60241134, true", "60443482, true"})
    void offersVirtualMemoryFromRelease62On(int version, boolean offered) {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("version", version))) {
            assertThat(rig.backend().capability(VirtualMemory.class).isPresent())
                    .isEqualTo(offered);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 218, 300, 999})
    void onRelease7ACodeLosesTheDeviceOnlyIfItSticks(int code) {
        try (DriverDouble driver =
                        DriverDouble.builder(vendor()).set("version", RELEASE_7).build();
                Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                        .provider(provider())
                        .backendOption("hip", "library", driver.library().toString()))) {
            Device device = port.device("hip:0");
            DeviceStream stream = device.defaultStream();
            try (DeviceBuffer buffer = stream.allocate(8)) {
                driver.failNext("hipMemsetAsync", code);
                assertThatThrownBy(() -> stream.fill(buffer, (byte) 1)).hasMessageContaining("code " + code);
                assertThat(device.isLost()).isFalse();

                driver.loseDevice(0, code);
                assertThatThrownBy(() -> stream.fill(buffer, (byte) 1)).isInstanceOf(DeviceLostException.class);
                assertThat(device.isLost()).isTrue();
            }
        }
    }

    @Test
    void onRelease7OtherCodeDoesNotFindAFailureThatThePluginDealtWith() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("version", RELEASE_7));
                DriverLibrary library = Rig.load(rig.driver().library())) {
            HipApi neighbour = library.bind(MethodHandles.lookup(), HipApi.class);
            rig.on(0, () -> {
                assertThatThrownBy(() -> rig.memory().allocate(0, 1L << 50))
                        .isInstanceOf(OutOfDeviceMemoryException.class);
                assertThat(neighbour.hipGetLastError()).isZero();

                assertThat(neighbour.hipDeviceEnablePeerAccess(1, 0)).isZero();
                rig.capability(PeerAccess.class).enableAccess(0, 1);
                assertThat(neighbour.hipGetLastError()).isZero();
            });
        }
    }

    @Test
    void aLaunchFailureLosesTheDeviceOnlyIfTheDeviceNoLongerAnswers() {
        try (Rig rig = rig()) {
            long kernel = rig.kernel(ModuleImage.of(), Kernels.SELF_TEST_KERNEL);
            long stream = rig.stream(0);
            Arguments arguments = new Arguments().and(Kind.ADDRESS, 0).and(Kind.INT64, 0);
            Runnable launch =
                    () -> rig.capability(Kernels.class).launch(0, stream, kernel, LaunchShape.grid(1), arguments);

            rig.driver().failAlways("hipModuleLaunchKernel", HipErrors.LAUNCH_FAILURE);
            assertThatThrownBy(() -> rig.on(0, launch)).isInstanceOf(BadArgumentException.class);
            rig.driver().failNext("hipMemGetInfo", HipErrors.LAUNCH_FAILURE);
            assertThatThrownBy(() -> rig.on(0, launch)).isInstanceOf(DeviceLostException.class);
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
