package io.accelport.plugin.bang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.RecordedLaunch;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.ElementType;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.SettingKey;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.kernel.LibraryHandles;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.Rig;
import io.accelport.vendortests.VendorContract;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BangPluginTest implements VendorContract {
    /** What a framework calls with a handle. */
    interface Cnnl {
        int cnnlGetQueue(long handle, long queueOut);
    }

    @Override
    public Vendor vendor() {
        return Vendor.BANG;
    }

    @Override
    public BackendProvider provider() {
        return new BangProvider();
    }

    @ParameterizedTest
    @CsvSource({"0,0", "0,1", "1,0", "1,1"})
    void leavesBothBindingsOfOtherCode(int setDeviceBindsContext, int theirs) {
        DriverDouble.Builder driver =
                DriverDouble.builder(vendor()).set("set_device_binds_context", setDeviceBindsContext);
        try (Rig rig = rig(driver);
                DriverLibrary cnrt = Rig.load(rig.driver().library());
                DriverLibrary cndrv = Rig.load(rig.driver().library("libcndrv.so"));
                Scratch scratch = Scratch.open()) {
            CnrtApi runtime = cnrt.bind(MethodHandles.lookup(), CnrtApi.class);
            CndrvApi below = cndrv.bind(MethodHandles.lookup(), CndrvApi.class);
            long before = scratch.word();
            long after = scratch.word();
            long ordinal = scratch.word();
            runtime.cnrtSetDevice(theirs);
            below.cnCtxGetCurrent(before);

            assertThat(rig.driver().deviceOf(rig.holding(1 - theirs, new byte[1])))
                    .isEqualTo(1 - theirs);

            runtime.cnrtGetDevice(ordinal);
            below.cnCtxGetCurrent(after);
            assertThat(scratch.getInt(ordinal)).isEqualTo(theirs);
            assertThat(scratch.getLong(after)).isEqualTo(scratch.getLong(before));
        }
    }

    @Test
    void doesNotOpenDeviceZeroToRestoreAThreadThatHadNone() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("set_device_binds_context", 1))) {
            rig.holding(1, new byte[1]);
            assertThat(rig.driver().isOpen(0)).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {BangErrors.NOT_READY, BangErrors.BUSY})
    void eitherCodeForUnfinishedWorkIsAnAnswer(int code) {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("busy_code", code))) {
            long address = rig.holding(0, new byte[1]);
            long stream = rig.stream(0);
            rig.driver().pause();
            rig.on(0, () -> {
                rig.memory().fill(0, stream, address, 1, (byte) 1);
                long event = rig.streams().record(0, rig.streams().createEvent(0, false), stream);
                assertThat(rig.streams().isIdle(0, stream)).isFalse();
                assertThat(rig.streams().isFinished(0, event)).isFalse();
                rig.streams().destroyEvent(0, event);
            });
        }
    }

    @Test
    void aFailedDriverCallInAnAllocationIsOutOfMemory() {
        try (Rig rig = rig()) {
            rig.driver().failNext("cnrtMalloc", BangErrors.DRIVER_CALL_FAILED);
            assertThatExceptionOfType(OutOfDeviceMemoryException.class).isThrownBy(() -> rig.holding(0, new byte[1]));
        }
    }

    @Test
    void refusesRelease4() {
        assertUnavailable(DriverDouble.builder(vendor()).set("version", 40_300).build())
                .withMessageContainingAll("CNRT 4.3.0", "too old");
    }

    @Test
    void copiesOnAReleaseWithOnlyThePlainCall() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).without("cnrtMemcpyAsync_V2", "cnrtMemcpyAsync_V3"))) {
            assertThat(rig.download(0, rig.holding(0, new byte[] {9}), 1)).containsExactly(9);
        }
    }

    @Test
    void namesTheOptionWhenTheDriverLibraryIsNotThere() {
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            Map<String, String> options =
                    Map.of("library", driver.library().toString(), "driver_library", "/no/such/libcndrv.so");
            assertThatExceptionOfType(BackendUnavailableException.class)
                    .isThrownBy(() -> provider().open(BackendContext.of(options)))
                    .withMessageContainingAll("CNDrv", "ACCELPORT_BANG_DRIVER_LIBRARY");
        }
    }

    @ParameterizedTest
    @CsvSource({"0,1", "1,4", "2,8", "8,32"})
    void clustersChooseTheClassOfAKernel(int clusters, int kernelClass) {
        try (Rig rig = rig()) {
            RecordedLaunch launch = record(rig, LaunchShape.grid(32, 2, 3).withClusters(clusters), new Arguments());
            assertThat(launch.grid()).containsExactly(32, 2, 3);
            assertThat(launch.kernelClass()).isEqualTo(kernelClass);
        }
    }

    @Test
    void refusesTheShapesThatAnMluLacks() {
        try (Rig rig = rig()) {
            assertRefused(rig, LaunchShape.grid(4).withBlock(1, 2, 1), "threads");
            assertRefused(rig, LaunchShape.grid(4).withSharedBytes(8), "shared memory");
            assertRefused(rig, LaunchShape.grid(12).withClusters(3), "not 3");
            assertRefused(rig, LaunchShape.grid(128).withClusters(32), "not 32");
        }
    }

    @Test
    void aCnnlHandleIsTiedToItsQueueAndOutlivesThePlugin() {
        try (Rig rig = rig();
                DriverLibrary cnnl = Rig.load(rig.driver().library("libcnnl.so"));
                Scratch scratch = Scratch.open()) {
            long stream = rig.stream(1);
            long handle = rig.get(1, () -> rig.capability(LibraryHandles.class).createHandle(1, stream, "cnnl"));
            rig.handOverTo(provider());
            rig.on(1, () -> {
                long queue = scratch.word();
                cnnl.bind(MethodHandles.lookup(), Cnnl.class).cnnlGetQueue(handle, queue);
                assertThat(scratch.getLong(queue)).isEqualTo(stream);
                rig.capability(LibraryHandles.class).destroyHandle(1, "cnnl", handle);
            });
        }
    }

    @Test
    void keepsNoCnnlHandleThatCouldNotBeTiedToItsQueue() {
        try (Rig rig = rig()) {
            rig.driver().failNext("cnnlSetQueue", 3);
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.get(
                            0, () -> rig.capability(LibraryHandles.class).createHandle(0, rig.stream(0), "cnnl")))
                    .withMessageContaining("cnnlSetQueue");
        }
    }

    @Test
    void saysWhatItLacks() {
        try (Rig rig = rig()) {
            assertThat(rig.backend().capability(AssertionMemory.class)).isEmpty();
            assertThat(rig.capability(Collectives.class).supports(ElementType.FLOAT64))
                    .isFalse();
            assertThat(rig.capability(Collectives.class).supports(Reduction.AVERAGE))
                    .isFalse();
        }
    }

    @Test
    void acceptsTheKeysAndVariablesOfTorchMlu() {
        assertThat(provider().configHook().keys())
                .noneMatch(SettingKey::hasEffect)
                .extracting(SettingKey::name)
                .containsExactlyInAnyOrder("release_lock_on_cnrtmalloc", "use_linear_memory");
        assertThat(provider().configHook().environmentVariables())
                .containsExactly("PYTORCH_MLU_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF");
    }

    @Test
    void theLimitsDescribeAnNpuWhoseBlockIsOneTask() {
        try (Rig rig = rig()) {
            DeviceProperties limits = rig.backend().devices().properties(0);
            assertThat(limits.kind()).hasValue(DeviceKind.NPU);
            assertThat(limits.architecture()).hasValue("compute_50");
            assertThat(limits.computeUnits()).hasValue(32);
            assertThat(limits.maxBlockThreads()).hasValue(1);
            assertThat(limits.maxSharedBytes()).isEmpty();
            assertThat(limits.maxAllocationBytes()).hasValue(limits.totalBytes());
            assertThat(limits.fp16()).hasValue(true);
            assertThat(limits.fp64()).hasValue(false);
        }
    }
}
