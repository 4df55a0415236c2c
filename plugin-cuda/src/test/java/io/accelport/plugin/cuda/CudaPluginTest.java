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
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.GpuContract;
import io.accelport.vendortests.Rig;
import java.lang.invoke.MethodHandles;
import java.util.HexFormat;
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
