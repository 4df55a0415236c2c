package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.GpuContract;
import io.accelport.vendortests.Rig;
import java.lang.invoke.MethodHandles;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class CudaPluginTest implements GpuContract {
    /** What other code in the process calls. */
    interface Neighbour {
        @Symbol("cuCtxCreate_v2")
        int create(long contextOut, int flags, int device);

        @Symbol("cuCtxDestroy_v2")
        int destroy(long context);

        int cuCtxGetCurrent(long contextOut);
    }

    @Override
    public Vendor vendor() {
        return Vendor.CUDA;
    }

    @Override
    public BackendProvider provider() {
        return new CudaProvider();
    }

    @Test
    void leavesAnotherLibrarysContextCurrentAndAnUnboundThreadUnbound() {
        try (Rig rig = rig();
                DriverLibrary library = Rig.load(rig.driver().library());
                Scratch scratch = Scratch.open()) {
            Neighbour neighbour = library.bind(MethodHandles.lookup(), Neighbour.class);
            long current = scratch.word(-1);
            rig.holding(0, new byte[1]);
            neighbour.cuCtxGetCurrent(current);
            assertThat(scratch.getLong(current)).isZero();

            long foreign = scratch.word();
            assertThat(neighbour.create(foreign, 0, 0)).isZero();
            rig.holding(0, new byte[1]);
            rig.holding(1, new byte[1]);
            neighbour.cuCtxGetCurrent(current);
            assertThat(scratch.getLong(current)).isEqualTo(scratch.getLong(foreign));
            assertThat(neighbour.destroy(scratch.getLong(foreign))).isZero();
        }
    }

    @Test
    void holdsOneReferenceToAPrimaryContextThroughHandovers() {
        try (Rig rig = rig()) {
            rig.on(1, () -> {});
            rig.handOverTo(provider());
            rig.on(1, () -> {});
            assertThat(rig.driver().references(1)).isOne();
        }
    }

    @Test
    void worksOnADriverWithoutTheNewerCalls() {
        DriverDouble.Builder older = DriverDouble.builder(vendor())
                .without("cuEventElapsedTime_v2", "cuModuleLoadDataEx", "cuFuncSetAttribute", "cuMemCreate");
        try (Rig rig = rig(older)) {
            assertThat(record(rig, LaunchShape.grid(2), new Arguments()).grid()).containsExactly(2, 1, 1);
        }
    }

    @Test
    void givesAKernelMoreThanTheUsualSharedMemoryUpToWhatTheChipHas() {
        try (Rig rig = rig()) {
            LaunchShape shape = LaunchShape.grid(1).withSharedBytes(64 << 10);
            assertThat(record(rig, shape, new Arguments()).sharedBytes()).isEqualTo(64 << 10);
            assertRefused(rig, shape.withSharedBytes(1 << 20), "cuLaunchKernel");
        }
    }

    @Test
    void showsTheCompilersLogForFaultyPtx() {
        byte[] ptx = ".version 6.0\n.target sm_50\n.entry broken(".getBytes(US_ASCII);
        try (Rig rig = rig()) {
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(ptx, "broken"))
                    .withMessageContainingAll("no complete entry", "CUDA_ERROR_INVALID_PTX");
        }
    }

    @Test
    void refusesATruncatedFatbinBeforeTheDriverReadsPastIt() {
        byte[] header = HexFormat.of().parseHex("50ed55ba" + "0100" + "1000" + "0010000000000000");
        try (Rig rig = rig()) {
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(header, ModuleImage.INVERT))
                    .withMessageContaining("cut short");
            assertThat(rig.driver().calls("cuModuleLoadDataEx")).isZero();
        }
    }

    @Test
    void readsTheParametersOfHandWrittenPtx() {
        byte[] ptx = """
                .version 6.0 .target sm_50
                .visible .entry accelport_record(.param .u8 flag, /* a, b */ .param .align 8 .b8 pair[16],
                    .param .f32 by, // the factor
                    .param .b32 bits, .param .u64 address) { ret; }
                """.getBytes(US_ASCII);
        try (Rig rig = rig()) {
            assertThat(rig.capability(Kernels.class).parameters(0, rig.kernel(ptx, ModuleImage.RECORD)))
                    .hasValue(List.of(
                            KernelParameter.of("", Kind.INT8),
                            KernelParameter.ofStructure("", 16, 8),
                            KernelParameter.of("", Kind.FLOAT32),
                            KernelParameter.ofSize("", 4),
                            KernelParameter.ofSize("", 8)));
        }
    }

    @Test
    void aDriverThatCannotCompilePtxDoesNotBlameTheImage() {
        try (Rig rig = rig()) {
            for (int code : new int[] {CudaErrors.NO_JIT_COMPILER, CudaErrors.JIT_DISABLED}) {
                rig.driver().failNext("cuModuleLoadDataEx", code);
                assertThatExceptionOfType(UnsupportedFeatureException.class)
                        .isThrownBy(() -> rig.kernel(ModuleImage.of(), ModuleImage.INVERT))
                        .withMessageContainingAll("code " + code, "load a cubin");
            }
        }
    }

    @Test
    void anUncorrectableErrorOfMemoryOrNvlinkLosesTheDevice() {
        try (Rig rig = rig()) {
            for (int code : new int[] {214, 220}) {
                rig.driver().failNext("cuCtxSynchronize", code);
                assertThatExceptionOfType(DeviceLostException.class)
                        .isThrownBy(() -> rig.on(0, () -> rig.streams().synchronizeDevice(0)));
            }
        }
    }

    @Test
    void offersIpcUnlessTheDriverDeniesIt() {
        try (Rig denies = rig(DriverDouble.builder(vendor()).set("ipc", 0));
                Rig tooOldToSay = rig(DriverDouble.builder(vendor()).set("ipc", -1))) {
            assertThat(denies.backend().capability(IpcMemory.class)).isEmpty();
            assertThat(tooOldToSay.backend().capability(IpcMemory.class)).isPresent();
        }
    }

    @Test
    void explainsADriverThatDoesNotMatchItsKernelModule() {
        DriverDouble driver = DriverDouble.of(vendor());
        driver.failNext("cuInit", CudaErrors.DRIVER_MISMATCH);
        assertUnavailable(driver).withMessageContainingAll("does not match", "Restart");
    }

    @Test
    void readsOnlyItsOwnOlderVariable() {
        assertThat(provider().configHook().environmentVariables()).containsExactly("PYTORCH_CUDA_ALLOC_CONF");
    }
}
