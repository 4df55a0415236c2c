package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The ways in which one vendor differs from the others, and so trips a plugin that was copied from another. */
class QuirksTest {
    private static final long PAGE = 2 << 20;

    @Test
    void cudaRefusesObsoleteNamesAndItsContextTakesLeaksWithItButStillCountsThem() {
        try (Rig rig = new Rig(Vendor.CUDA)) {
            assertThat(rig.calls.status("cuMemAlloc", OUT, 8)).isNotZero();
            rig.allocate(8L);
            rig.calls.ok("cuDevicePrimaryCtxRelease_v2", 0);

            assertThat(rig.calls.status("cuMemAlloc_v2", OUT, 8L)).isEqualTo(709);
            assertThat(rig.driver.usedBytes(0)).isZero();
            assertThat(rig.driver.leakCount()).isOne();
        }
    }

    @Test
    void cudaMapsOnePageTwiceAndAMappingIsUnusableUntilAccessIsSet() {
        try (Rig rig = new Rig(Vendor.CUDA)) {
            long base = rig.calls.ok("cuMemAddressReserve", OUT, 2 * PAGE, 0L, 0L, 0L);
            long page = rig.calls.ok("cuMemCreate", OUT, PAGE, new int[] {1, 0, 1, 0, 0, 0, 0, 0}, 0L);
            rig.calls.ok("cuMemMap", base, PAGE, 0L, page, 0L);
            rig.calls.ok("cuMemMap", base + PAGE, PAGE, 0L, page, 0L);
            assertThat(rig.fill(0, base, 1, 1)).isOne();

            rig.calls.ok("cuMemSetAccess", base, 2 * PAGE, new int[] {1, 0, 3}, 1L);
            assertThat(rig.fill(0, base + PAGE - 1, 9, 2)).isZero();
            rig.synchronize(0);

            assertThat(rig.driver.read(base, 2)).containsExactly(9, 0);
            assertThat(rig.calls.status("cuMemUnmap", base, PAGE / 2)).isOne();
            assertThat(rig.calls.status("cuMemAddressFree", base, 2 * PAGE)).isOne();
        }
    }

    @Test
    void cudaFindsKernelsInPtxAndOrdersOnlyBlockingStreamsWithTheDefaultOne() {
        String ptx = ".version 6.0\n.target sm_50\n.entry accelport_invert(.param .u64 a, .param .u64 n) { ret; }\0";
        try (Rig rig = new Rig(Vendor.CUDA)) {
            long address = rig.holding((byte) 0);
            long blocking = rig.calls.ok("cuStreamCreate", OUT, 0);
            long apart = rig.newStream();
            rig.driver.pauseStream(apart);
            rig.fill(apart, address, 5, 1);
            rig.launch(blocking, rig.kernel(ptx.getBytes(US_ASCII), ModuleImage.INVERT), address, 1);

            assertThat(rig.calls.ok("cuMemcpyDtoH_v2", OUT, address, 1L)).isEqualTo(0xFF);
            assertThat(rig.calls.status("cuStreamQuery", apart)).isEqualTo(600);
            assertThat(rig.calls.status("cuModuleLoadData", OUT, ".version 6.0"))
                    .isEqualTo(218);
        }
    }

    @Test
    void hipFollowsTheLayoutOfTheVersionThatItReports() {
        int[] old = {0, 1, 1, 0, 1, 0, 0, 0};
        int[] present = {1, 0, 1, 1, 0, 0, 0, 0};
        try (Rig five = new Rig(DriverDouble.builder(Vendor.HIP).hip5());
                Rig six = new Rig(Vendor.HIP)) {
            assertThat(five.calls.status("hipMemCreate", OUT, PAGE, present, 0L))
                    .isOne();
            assertThat(six.calls.status("hipMemCreate", OUT, PAGE, old, 0L)).isOne();
            five.calls.ok("hipMemCreate", OUT, PAGE, old, 0L);
            six.calls.ok("hipMemCreate", OUT, PAGE, present, 0L);

            assertThat(List.of(five.driver.usedBytes(1), six.driver.usedBytes(1)))
                    .containsOnly(PAGE);
            assertThat(five.calls.text("hipGetErrorString", 2)).isEqualTo("hipErrorOutOfMemory");
            assertThat(six.calls.text("hipGetErrorString", 2)).isEqualTo("out of memory");
            assertThatThrownBy(() -> five.calls.status("hipLaunchHostFunc")).isInstanceOf(UnsatisfiedLinkError.class);
            five.driver.set("devices", 0);
            six.driver.set("devices", 0);
            assertThat(List.of(five.calls.status("hipInit", 0), six.calls.status("hipInit", 0)))
                    .containsExactly(101, 100);
        }
    }

    @Test
    void bangKeepsItsTwoLibrariesApartAndHasItsOwnNumbers() {
        try (Rig rig = new Rig(Vendor.BANG)) {
            long address = rig.allocate(128L);
            assertThat(rig.calls.status("cnrtMemcpyAsync", address, address + 64, 8L, 0L, 3))
                    .isEqualTo(632013);
            assertThat(rig.calls.status("cnrtMemcpyAsync", address, address + 64, 8L, 0L, 4))
                    .isEqualTo(100006);
            assertThat(rig.lower.status("cnDeviceTotalMem", OUT, 0L)).isEqualTo(100005);
            assertThat(rig.lower.status("cnDeviceGetName", OUT, 8, rig.lower.ok("cnDeviceGet", OUT, 0)))
                    .isEqualTo(100006);
            rig.driver.pause();
            assertThat(rig.calls.status("cnrtQueryNotifier", rig.recordEvent(0)))
                    .isOne();

            rig.lower.ok("cnCtxSetCurrent", 0L);
            rig.calls.ok("cnrtSetDevice", 0);
            assertThat(rig.lower.status("cnMemAddressReserve", OUT, PAGE, 0L, 0L, 0L))
                    .isEqualTo(100201);
            assertThatThrownBy(() -> rig.calls.status("cnInit", 0)).isInstanceOf(UnsatisfiedLinkError.class);
        }
    }

    @Test
    void aCnnlHandleMustGoBeforeItsQueue() {
        try (Rig rig = new Rig(Vendor.BANG);
                Calls cnnl = new Calls(rig.driver.library("libcnnl.so"))) {
            long queue = rig.newStream();
            long handle = cnnl.ok("cnnlCreate", OUT);
            cnnl.ok("cnnlSetQueue", handle, queue);
            assertThat(cnnl.ok("cnnlGetQueue", handle, OUT)).isEqualTo(queue);

            rig.calls.ok("cnrtQueueDestroy", queue);
            cnnl.ok("cnnlDestroy", handle);

            assertThat(rig.driver.violations()).containsExactly("cnnlDestroy: its queue was destroyed first");
        }
    }

    @Test
    void ascendCountsInitializationsAndDeviceReferences() {
        try (Rig rig = new Rig(Vendor.NPU)) {
            assertThat(rig.calls.status("aclInit", 0L)).isEqualTo(100002);
            rig.bind(0);
            rig.calls.ok("aclrtResetDevice", 0);
            assertThat(rig.driver.isOpen(0)).isTrue();
            rig.calls.ok("aclrtResetDevice", 0);
            assertThat(rig.calls.status("aclrtGetDevice", OUT)).isEqualTo(107002);
            assertThat(rig.calls.text("aclGetRecentErrMsg")).contains("aclrtGetDevice");
            assertThat(rig.calls.text("aclGetRecentErrMsg")).isNull();

            assertThat(rig.calls.ok("aclFinalizeReference", OUT)).isOne();
            rig.calls.ok("aclFinalize");
            rig.driver.assertClean();
            assertThat(rig.calls.status("aclFinalize")).isEqualTo(100037);
            assertThat(List.of(rig.driver.initializations(), rig.driver.finalizations()))
                    .containsOnly(1L);
        }
    }

    @Test
    void ascendsQueriesDisagreeAndItsSynchronousCopyWaitsForNothing() {
        try (Rig rig = new Rig(Vendor.NPU)) {
            long address = rig.holding((byte) 1);
            rig.driver.pause();
            rig.fill(0, address, 2, 1);
            long event = rig.recordEvent(0);

            assertThat(rig.calls.ok("aclrtStreamQuery", 0L, OUT)).isOne();
            assertThat(rig.calls.ok("aclrtQueryEventStatus", event, OUT)).isZero();
            assertThat(rig.calls.ok("aclrtMemcpy", OUT, 8L, address, 1L, 2)).isOne();
            long timedOnly = rig.calls.ok("aclrtCreateEventExWithFlag", OUT, 8);
            assertThat(rig.calls.status("aclrtStreamWaitEvent", 0L, timedOnly)).isEqualTo(107000);
        }
    }

    @Test
    void ascendReportsAFailedTaskOnceAndOnlyToAWaitForItsStream() {
        try (Rig rig = new Rig(Vendor.NPU)) {
            rig.launch(0, rig.kernel(ModuleImage.of(), ModuleImage.INVERT), 4096, 8);
            rig.calls.ok("aclrtSynchronizeEvent", rig.recordEvent(0));
            assertThat(rig.calls.ok("aclrtStreamQuery", 0L, OUT)).isZero();

            assertThat(List.of(rig.synchronize(0), rig.synchronize(0))).containsExactly(507015, 0);
        }
    }

    @Test
    void anOlderAscendReleaseNeedsAlignedCopiesAndKernelsNeedATail() {
        try (Rig rig = new Rig(DriverDouble.builder(Vendor.NPU).set("version", 11_500))) {
            long padded = rig.allocate(64L);
            long bare = rig.calls.ok("aclrtMallocAlign32", OUT, 64L, 0);
            long invert = rig.kernel(ModuleImage.of(), ModuleImage.INVERT);
            assertThat(rig.copy(0, padded + 32, bare, 8)).isEqualTo(107008);

            rig.launch(0, invert, padded, 64);
            assertThat(rig.synchronize(0)).isZero();
            rig.launch(0, invert, bare, 64);
            assertThat(rig.synchronize(0)).isEqualTo(507015);
        }
    }
}
