package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.RecordedLaunch;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.SettingKey;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PinnedMemory;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** The further tests that CUDA and HIP have in common. */
public interface GpuContract extends VendorContract, GpuComputeContract {
    private String registerCall() {
        return vendor() == Vendor.CUDA ? "cuMemHostRegister_v2" : "hipHostRegister";
    }

    @Test
    default void passesEveryPartOfALaunchShapeButClusters() {
        LaunchShape shape = LaunchShape.grid(2, 3, 4).withBlock(5, 6, 7).withSharedBytes(128);
        try (Rig rig = rig()) {
            RecordedLaunch launch = record(rig, shape, new Arguments());
            assertThat(launch.grid()).containsExactly(2, 3, 4);
            assertThat(launch.block()).containsExactly(5, 6, 7);
            assertThat(launch.sharedBytes()).isEqualTo(128);
            assertRefused(rig, shape.withClusters(2), "union tasks");
        }
    }

    @Test
    default void theHostReadsWhatAKernelAsserted() {
        try (Rig rig = rig()) {
            AssertionMemory assertions = rig.capability(AssertionMemory.class);
            long host = rig.get(0, () -> assertions.allocateAssertions(0));
            rig.finallyOn(0, () -> assertions.freeAssertions(0, host));
            ByteBuffer records = HostRegion.at(host, AssertionMemory.BYTES).window(0, AssertionMemory.BYTES);
            records.putInt(0, 0);
            long kernel = rig.kernel(ModuleImage.of(), ModuleImage.ASSERT);
            rig.on(0, () -> {
                Arguments arguments = new Arguments()
                        .and(Kind.INT32, 12)
                        .and(Kind.ADDRESS, assertions.assertionsOnDevice(0, host))
                        .and(Kind.INT32, 77);
                rig.capability(Kernels.class).launch(0, rig.stream(0), kernel, LaunchShape.grid(1), arguments);
                rig.streams().synchronizeDevice(0);
            });
            assertThat(records.getInt(0)).isEqualTo(12);
            assertThat(records.getInt(3 * AssertionMemory.TEXT_BYTES + 2 * Integer.BYTES))
                    .isEqualTo(77);
        }
    }

    @Test
    default void lacksAssertionMemoryWhereKernelsCannotReachTheHost() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("mapped_memory", 0))) {
            assertThat(rig.backend().capability(AssertionMemory.class)).isEmpty();
        }
    }

    @Test
    default void registersPinnedMemoryOnRequestAndFreesItAfterTheSettingAndThePluginChanged() {
        int bytes = (9 << 20) + 1;
        try (Rig rig = rig()) {
            long source = rig.holding(1, new byte[] {1, 2, 3});
            rig.settings().put("pinned_use_" + vendor().type() + "_host_register", "True");
            rig.settings().put("pinned_num_register_threads", "4");
            long pinned = rig.get(0, () -> rig.capability(PinnedMemory.class).allocatePinned(0, bytes));
            assertThat(rig.driver().calls(registerCall())).isOne();

            rig.settings().clear();
            rig.handOverTo(provider());
            HostRegion end = HostRegion.at(pinned + bytes - 3, 3);
            rig.on(1, () -> {
                rig.memory().download(1, rig.stream(1), source, end);
                rig.streams().synchronizeDevice(1);
            });
            assertThat(end.window(0, 3).get(2)).isEqualTo((byte) 3);
            rig.on(0, () -> rig.capability(PinnedMemory.class).freePinned(0, pinned, bytes));
        }
    }

    @Test
    default void memoryThatCannotBeRegisteredIsOutOfMemory() {
        try (Rig rig = rig()) {
            rig.settings().put("pinned_use_cuda_host_register", "True");
            rig.driver().failNext(registerCall(), 2);
            for (long bytes : new long[] {1, Long.MAX_VALUE}) {
                assertThatExceptionOfType(OutOfDeviceMemoryException.class)
                        .isThrownBy(() -> rig.get(
                                0, () -> rig.capability(PinnedMemory.class).allocatePinned(0, bytes)));
            }
        }
    }

    @Test
    default void refusesAnImportThatClaimsMoreThanWasExported() {
        try (Rig owner = rig();
                Rig importer = rig()) {
            long address = owner.holding(0, new byte[4096]);
            byte[][] handle = new byte[1][];
            owner.on(0, () -> handle[0] = owner.capability(IpcMemory.class).export(0, address, 4096));
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> importer.get(
                            0, () -> importer.capability(IpcMemory.class).openImport(0, handle[0], 1 << 30)))
                    .withMessageContaining("not " + (1 << 30));
        }
    }

    @Test
    default void takesPyTorchsKeysAndSaysWhichHaveAnEffect() {
        ConfigParserHook hook = provider().configHook();
        assertThat(hook.keys())
                .extracting(SettingKey::name)
                .contains(
                        "release_lock_on_cudamalloc",
                        "release_lock_on_" + vendor().type() + "malloc",
                        "graph_capture_record_stream_reuse",
                        "pinned_reserve_segment_size_mb",
                        "pinned_free_catch_all",
                        "throw_on_cudamalloc_oom");
        assertThat(hook.keys())
                .filteredOn(SettingKey::hasEffect)
                .extracting(SettingKey::name)
                .containsOnly(
                        "pinned_use_cuda_host_register",
                        "pinned_use_" + vendor().type() + "_host_register",
                        "pinned_num_register_threads");
        assertThat(hook.parse("pinned_num_register_threads", "8")).isEqualTo("8");
        assertThatExceptionOfType(BadArgumentException.class)
                .isThrownBy(() -> hook.parse("pinned_num_register_threads", "3"))
                .withMessageContaining("power of two");
    }
}
