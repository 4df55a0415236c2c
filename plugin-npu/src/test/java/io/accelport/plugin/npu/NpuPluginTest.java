package io.accelport.plugin.npu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.SettingKey;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.Rig;
import io.accelport.vendortests.VendorContract;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NpuPluginTest implements VendorContract {
    @Override
    public Vendor vendor() {
        return Vendor.NPU;
    }

    @Override
    public BackendProvider provider() {
        return new NpuProvider();
    }

    @ParameterizedTest
    @ValueSource(strings = {"aclFinalizeReference", "aclrtCreateContext"})
    void theLastBackendFinalisesTheLibraryOnce(String absent) {
        try (DriverDouble driver =
                DriverDouble.builder(vendor()).without(absent).build()) {
            Backend first = provider().open(BackendContext.of(driver.options()));
            Backend second = provider().open(BackendContext.of(driver.options()));
            first.close();
            assertThat(driver.finalizations()).isZero();
            second.close();
            assertThat(driver.finalizations()).isOne();
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void neverFinalisesUnderOtherCode(boolean otherCameFirst) {
        try (DriverDouble driver = DriverDouble.of(vendor());
                DriverLibrary library = Rig.load(driver.library())) {
            AclApi neighbour = library.bind(MethodHandles.lookup(), AclApi.class);
            if (otherCameFirst) {
                neighbour.aclInit(0);
            }
            try (Backend backend = provider().open(BackendContext.of(driver.options()))) {
                assertThat(neighbour.aclInit(0)).isEqualTo(AclErrors.ALREADY_INITIALIZED);
            }
            assertThat(driver.finalizations()).isZero();
        }
    }

    @Test
    void leavesTheContextOfOtherCodeAndTakesOneReferenceToADevice() {
        try (Rig rig = rig();
                DriverLibrary library = Rig.load(rig.driver().library());
                Scratch scratch = Scratch.open()) {
            AclApi neighbour = library.bind(MethodHandles.lookup(), AclApi.class);
            long before = scratch.word();
            long after = scratch.word();
            neighbour.aclrtSetDevice(1);
            neighbour.aclrtGetCurrentContext(before);

            rig.holding(0, new byte[1]);
            rig.holding(0, new byte[1]);

            neighbour.aclrtGetCurrentContext(after);
            assertThat(scratch.getLong(after)).isNotZero().isEqualTo(scratch.getLong(before));
            assertThat(rig.driver().references(0)).isOne();
            neighbour.aclrtResetDevice(1);
        }
    }

    @Test
    void anOlderReleaseLosesOnlyWhatItLacks() {
        DriverDouble.Builder older = DriverDouble.builder(vendor())
                .without(
                        "aclrtGetDeviceInfo",
                        "aclrtMallocAlign32",
                        "aclrtIpcMemClose",
                        "aclrtBinaryLoadFromData",
                        "aclrtMemGetAllocationGranularity",
                        "aclrtMemSetAccess",
                        "aclrtDeviceGetStreamPriorityRange");
        try (Rig rig = rig(older)) {
            assertThat(rig.backend().devices().properties(1).totalBytes()).isEqualTo(8L << 30);
            assertThat(rig.download(0, rig.holding(0, new byte[] {9}), 1)).containsExactly(9);
            assertThat(rig.get(0, () -> rig.capability(VirtualMemory.class).granularity(0)))
                    .isEqualTo(2 << 20);
            assertThat(rig.backend().capability(IpcMemory.class)).isEmpty();
            assertThat(rig.backend().capability(Kernels.class)).isEmpty();
        }
    }

    @Test
    void withoutTheArrayLaunchItPacksWideArgumentsAndRefusesNarrowOnes() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).without("aclrtLaunchKernelWithArgsArray"))) {
            Arguments wide =
                    new Arguments().and(Kind.INT32, -1).and(Kind.ADDRESS, 2).and(Kind.INT32, 3);
            assertThat(record(rig, LaunchShape.grid(1), wide).arguments())
                    .isEqualTo("ffffffff00000000" + "0200000000000000" + "03000000");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> record(rig, LaunchShape.grid(1), wide.and(Kind.INT16, 4)))
                    .withMessageContaining("Argument 3");
        }
    }

    @Test
    void refusesEveryShapeButARowOfBlocks() {
        try (Rig rig = rig()) {
            assertRefused(rig, LaunchShape.grid(1, 3, 1), "row of blocks");
            assertRefused(rig, LaunchShape.grid(1).withBlock(2), "row of blocks");
            assertRefused(rig, LaunchShape.grid(1).withSharedBytes(8), "row of blocks");
            assertRefused(rig, LaunchShape.grid(1).withClusters(1), "row of blocks");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"aclrtFunctionGetParamCount", "aclrtCreateContext"})
    void launchesAKernelThatDoesNotDescribeItsParametersAndAsksOnlyOnce(String absent) {
        try (Rig rig =
                rig(DriverDouble.builder(vendor()).set("parameter_summaries", 0).without(absent))) {
            Arguments arguments = new Arguments().and(Kind.INT32, 3);
            long kernel = rig.kernel(ModuleImage.of(arguments.sizes()), ModuleImage.RECORD);
            rig.on(0, () -> {
                for (int i = 0; i < 3; i++) {
                    rig.capability(Kernels.class).launch(0, rig.stream(0), kernel, LaunchShape.grid(1), arguments);
                }
                rig.streams().synchronizeDevice(0);
            });
            assertThat(rig.driver().recordedLaunch().arguments()).isEqualTo("03000000");
            assertThat(rig.driver().calls("aclrtLaunchKernelWithArgsArray")).isOne();
            assertThat(record(rig, LaunchShape.grid(1), new Arguments()).arguments())
                    .isEmpty();
        }
    }

    @Test
    void aRefusedLaunchOfAKernelThatDescribesItsParametersIsNotTriedAgainUnchecked() {
        try (Rig rig = rig()) {
            rig.driver().failNext("aclrtLaunchKernelWithArgsArray", 107000);
            assertRefused(rig, LaunchShape.grid(1), "107000");
            assertThat(rig.driver().calls("aclrtLaunchKernelWithHostArgs")).isZero();
        }
    }

    @Test
    void tellsTheDriverForWhichCoresAnObjectIsOnRequest() {
        try (Rig rig = rig()) {
            for (String type : List.of("aicore", "vector", "cube")) {
                rig.options().put("core_type", " " + type.toUpperCase(Locale.ROOT));
                rig.kernel(ModuleImage.of(), ModuleImage.INVERT);
                assertThat(rig.driver().calls(type + " modules")).isOne();
            }
            rig.options().put("core_type", "scalar");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(ModuleImage.of(), ModuleImage.INVERT))
                    .withMessageContainingAll("core_type", "'scalar'", "vector");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {310, 910})
    void aNewStreamIsIdleOnTheOlderChipsToo(int chip) {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("chip", chip))) {
            rig.on(0, () -> assertThat(rig.streams().isIdle(0, rig.stream(0))).isTrue());
        }
    }

    @Test
    void startsWithoutTheDeprecatedCallForItsVersion() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).without("aclrtGetVersion"))) {
            assertThat(rig.backend().driver()).startsWith("CANN 9.1.0");
        }
    }

    @Test
    void givesBackTheReferenceThatARepeatedInitialisationTakes() {
        try (DriverDouble driver = DriverDouble.of(vendor());
                DriverLibrary library = Rig.load(driver.library())) {
            AclApi neighbour = library.bind(MethodHandles.lookup(), AclApi.class);
            neighbour.aclInit(0);
            for (int i = 0; i < 3; i++) {
                provider().open(BackendContext.of(driver.options())).close();
            }
            assertThat(driver.finalizations()).isZero();
            neighbour.aclFinalizeReference(0);
            assertThat(driver.finalizations()).isOne();
        }
    }

    @Test
    void asksForGiganticPagesOnRequestAndDoesWithoutWhenThereAreNone() {
        long gibibyte = 1L << 30;
        try (Rig rig = rig()) {
            rig.settings().put("page_size", "1g");
            rig.driver().failNext("aclrtMallocAlign32", 207001);
            rig.on(0, () -> rig.memory().free(0, rig.memory().allocate(0, gibibyte), gibibyte));
            assertThat(rig.driver().calls("aclrtMallocAlign32")).isEqualTo(2);
        }
    }

    @Test
    void registersPinnedMemoryOnRequestAndFreesItAfterTheSettingAndThePluginChanged() {
        try (Rig rig = rig()) {
            rig.settings().put("pinned_mem_register", "True");
            long pinned = rig.get(0, () -> rig.capability(PinnedMemory.class).allocatePinned(0, 5000));
            assertThat(rig.driver().calls("aclrtHostRegisterV2")).isOne();
            rig.settings().clear();
            rig.handOverTo(provider());
            rig.on(0, () -> rig.capability(PinnedMemory.class).freePinned(0, pinned, 5000));
        }
    }

    @Test
    void refusesAKeyWithoutItsTerminatorBeforeTheDriverReadsIt() {
        byte[] key = new byte[65];
        Arrays.fill(key, (byte) 'a');
        try (Rig rig = rig()) {
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() ->
                            rig.get(0, () -> rig.capability(IpcMemory.class).openImport(0, key, 1)));
            assertThat(rig.driver().calls("aclrtIpcMemImportByKey")).isZero();
        }
    }

    @Test
    void statesItsPaddingAndHasNoAssertionMemory() {
        try (Rig rig = rig()) {
            assertThat(rig.memory().padding()).isEqualTo(32);
            assertThat(rig.memory().alignment()).isEqualTo(64);
            assertThat(rig.backend().capability(AssertionMemory.class)).isEmpty();
        }
    }

    @Test
    void acceptsTheKeysAndTheVariableOfTorchNpu() {
        assertThat(provider().configHook().keys())
                .hasSize(9)
                .filteredOn(SettingKey::hasEffect)
                .extracting(SettingKey::name)
                .containsExactlyInAnyOrder("page_size", "pinned_mem_register");
        assertThat(provider().configHook().environmentVariables()).containsExactly("PYTORCH_NPU_ALLOC_CONF");
    }

    @Test
    void theLimitsDescribeAnNpuWhoseBlockIsOneTask() {
        try (Rig rig = rig()) {
            DeviceProperties limits = rig.backend().devices().properties(0);
            assertThat(limits.kind()).hasValue(DeviceKind.NPU);
            assertThat(limits.architecture()).hasValue("Ascend");
            assertThat(limits.computeUnits()).hasValue(20);
            assertThat(limits.maxBlockThreads()).hasValue(1);
            assertThat(limits.maxSharedBytes()).isEmpty();
            assertThat(limits.maxAllocationBytes()).hasValue(limits.totalBytes());
            assertThat(limits.fp16()).hasValue(true);
            assertThat(limits.fp64()).hasValue(false);
        }
    }

    @Test
    void reportsWhatTheObjectFileTellsOfAKernelsParameters() {
        assertThat(parametersOn(DriverDouble.builder(vendor())))
                .hasValue(List.of(KernelParameter.ofSize("", 8), KernelParameter.ofSize("", 2)));
        assertThat(parametersOn(DriverDouble.builder(vendor()).without("aclrtFunctionGetParamInfo")))
                .hasValue(List.of(KernelParameter.ofSize("", 0), KernelParameter.ofSize("", 0)));
        assertThat(parametersOn(DriverDouble.builder(vendor()).set("parameter_summaries", 0)))
                .isEmpty();
    }

    private Optional<List<KernelParameter>> parametersOn(DriverDouble.Builder driver) {
        try (Rig rig = rig(driver)) {
            long kernel = rig.kernel(ModuleImage.of(8, 2), ModuleImage.RECORD);
            long token = rig.backend().devices().bind(0);
            try {
                return rig.capability(Kernels.class).parameters(0, kernel);
            } finally {
                rig.backend().devices().restore(token);
            }
        }
    }
}
