package io.accelport.plugin.npu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.vendortests.Arguments;
import io.accelport.vendortests.PluginUnderTest;
import io.accelport.vendortests.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Left to itself, AscendCL steps over a failed task, and tells only the next wait for the whole stream. */
class NpuFaultsTest implements PluginUnderTest {
    @Override
    public Vendor vendor() {
        return Vendor.NPU;
    }

    @Override
    public BackendProvider provider() {
        return new NpuProvider();
    }

    @ParameterizedTest
    @CsvSource({
        "event wait,true",
        "event query,true",
        "stream query,true",
        "event wait,false",
        "event query,false",
        "stream query,false"
    })
    void noWayOfWaitingReportsSuccessAfterAFailedTask(String way, boolean firmwareStops) {
        try (Rig rig = rig()) {
            if (!firmwareStops) {
                rig.driver().failAlways("aclrtSetStreamFailureMode", 207000);
            }
            List.of("module", "event", "stream").forEach(rig::mayStrand);
            Kernels kernels = rig.capability(Kernels.class);
            rig.on(0, () -> {
                long stream = rig.streams().createStream(0, StreamPriority.LOW);
                long event = rig.streams().createEvent(0, false);
                long module = kernels.loadModule(0, KernelImage.ofBinary(ModuleImage.of()));
                Arguments wild = new Arguments().and(Kind.ADDRESS, 4096).and(Kind.INT64, 8);
                kernels.launch(0, stream, kernels.findKernel(0, module, ModuleImage.INVERT), LaunchShape.grid(1), wild);

                assertThatExceptionOfType(DeviceLostException.class)
                        .isThrownBy(() -> await(rig.streams(), way, stream, event))
                        .withMessageContaining("507015");
            });
            assertThat(rig.driver().takeViolations()).singleElement().asString().contains("0x1000");
        }
    }

    private static void await(StreamProvider streams, String way, long stream, long event) {
        if (way.equals("event wait")) {
            streams.synchronizeEvent(0, streams.record(0, event, stream));
            return;
        }
        long recorded = way.equals("event query") ? streams.record(0, event, stream) : 0;
        while (!(recorded != 0 ? streams.isFinished(0, recorded) : streams.isIdle(0, stream))) {
            Thread.onSpinWait();
        }
    }

    @Test
    void keepsNoStreamWhoseFailureModeCouldNotBeSet() {
        try (Rig rig = rig()) {
            rig.driver().failNext("aclrtSetStreamFailureMode", 507899);
            assertThatExceptionOfType(DriverException.class)
                    .isThrownBy(() -> rig.get(0, () -> rig.streams().createStream(0, StreamPriority.NORMAL)))
                    .withMessageContaining("aclrtSetStreamFailureMode");
        }
    }

    @Test
    void everyCodeOfAFailedTaskLosesTheDeviceWhicheverCallGivesIt() {
        int[] codes = {
            507001, 507010, 507013, 507042, 507043, 507044, 507045, 507048, 507049, 507050, 507055, 507056, 507057,
            507901, 507915, 507916
        };
        try (Rig rig = rig()) {
            long address = rig.holding(0, new byte[1]);
            long stream = rig.stream(0);
            for (int code : codes) {
                rig.driver().failNext("aclrtMemsetAsync", code);
                assertThatExceptionOfType(DeviceLostException.class)
                        .isThrownBy(() -> rig.on(0, () -> rig.memory().fill(0, stream, address, 1, (byte) 1)))
                        .withMessageContaining(Integer.toString(code));
            }
        }
    }

    @Test
    void aWaitThatEndsWithAnyOtherCodeOfTheDeviceLosesItButATimeoutDoesNot() {
        try (Rig rig = rig()) {
            long stream = rig.stream(0);
            Runnable wait = () -> rig.on(0, () -> rig.streams().synchronizeStream(0, stream));
            rig.driver().failNext("aclrtSynchronizeStream", 507011);
            assertThatExceptionOfType(DeviceLostException.class).isThrownBy(wait::run);
            rig.driver().failNext("aclrtSynchronizeStream", 507046);
            assertThatExceptionOfType(DriverException.class).isThrownBy(wait::run);
        }
    }
}
