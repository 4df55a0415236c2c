package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.Vendor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Where no device can be used, {@code check} still exits 0, and gives each backend's true reason and a remedy. */
class CheckWithoutDevicesTest {
    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void withNoDriverItNamesTheLibraryAndHowToPointAtIt(String binding) throws Exception {
        assumeNoAccelerator();

        CheckRun.Result result = new CheckRun(binding)
                .library(Vendor.HIP, Path.of("/nowhere/libamdhip64.so"))
                .run();

        assertThat(result.status()).isZero();
        assertThat(result.reason(Vendor.CUDA)).contains("libcuda.so.1", "Install", "ACCELPORT_CUDA_LIBRARY");
        assertThat(result.reason(Vendor.HIP)).contains("/nowhere/libamdhip64.so", "ACCELPORT_HIP_LIBRARY");
        assertThat(result.reason(Vendor.BANG)).contains("libcnrt.so", "NEUWARE_HOME", "ACCELPORT_BANG_LIBRARY");
        assertThat(result.reason(Vendor.NPU)).contains("libascendcl.so", "set_env.sh", "ACCELPORT_NPU_LIBRARY");
        assertThat(result.errors()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void theRealHipLibraryHasNoGpuAndTheCudaStubIsCalledAStub(String binding) throws Exception {
        assumeNoAccelerator();
        Prerequisites.hipLibrary(); // The plugin has to find it by itself.

        CheckRun.Result result = new CheckRun(binding)
                .library(Vendor.CUDA, Prerequisites.cudaStub())
                .run();

        assertThat(result.status()).isZero();
        assertThat(result.reason(Vendor.CUDA)).contains("stub", "34", "driver");
        assertThat(result.reason(Vendor.HIP)).contains("hipInit", "HIP_VISIBLE_DEVICES");
        assertThat(result.errors()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void aMissingSymbolIsNamedAndAskingForThatDeviceFails(String binding) throws Exception {
        List<String> symbols = List.of("cuMemFree_v2", "hipFree", "cnrtFree", "aclrtFree");
        try (AllDoubles doubles = new AllDoubles(builder -> builder.without(symbols.toArray(String[]::new)))) {
            CheckRun check = doubles.servedTo(new CheckRun(binding));

            CheckRun.Result all = check.run();
            CheckRun.Result one = check.run("--device", "npu:0");

            assertThat(all.status()).isZero();
            for (Vendor vendor : Vendor.values()) {
                assertThat(all.reason(vendor))
                        .contains(symbols.get(List.of(Vendor.values()).indexOf(vendor)));
            }
            assertThat(one.status()).isOne();
            assertThat(one.errors()).contains("aclrtFree").doesNotContain("\tat ");
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void aDriverWithNoDeviceSaysSoAndNamesTheVariableThatMayHideThem(String binding) throws Exception {
        try (AllDoubles doubles = new AllDoubles(builder -> builder.devices(0))) {
            CheckRun.Result result = doubles.servedTo(new CheckRun(binding)).run();

            assertThat(result.status()).isZero();
            assertThat(Vendor.values())
                    .allSatisfy(vendor -> assertThat(result.reason(vendor)).contains("_VISIBLE_DEVICES"));
        }
    }

    private static void assumeNoAccelerator() {
        assumeTrue(
                Stream.of("nvidiactl", "dxg", "kfd", "cambricon_ctl", "davinci_manager")
                        .noneMatch(name -> Files.exists(Path.of("/dev", name))),
                "This test needs a machine without an accelerator.");
    }
}
