package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.HsaStandIn;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.RealRuntime;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelScalar;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs give the same bytes replayed as launched. */
class GraphProgramsTest {
    /** The fake drivers and the stand-in beneath AMD's runtime know a kernel of this name. */
    private static final KernelImage INVERT = KernelImage.ofPortable("""
            kernel void accelport_invert(global uchar *bytes, long count) {
                for (long at = get_global_id(0); at < count; at += get_global_size(0)) bytes[at] ^= 0xff;
            }
            """);

    private static long check(Device device, KernelImage image, boolean multiplies) {
        try (KernelModule module = device.loadModule(image)) {
            return GraphProgram.check(device, module.kernel(ModuleImage.INVERT), multiplies);
        }
    }

    @Test
    void onTheHost() {
        JavaKernel invert = JavaKernel.perBlock("uchar *bytes, long count", call -> {
            ByteBuffer bytes = call.buffer(0).window(0, (int) call.longArgument(1));
            for (int i = call.block(0); i < bytes.limit(); i += call.shape().gridX()) {
                bytes.put(i, (byte) ~bytes.get(i));
            }
        });
        try (Accelport port = Accelport.open()) {
            assertThat(check(port.device("host:0"), KernelImage.ofJava(Map.of(ModuleImage.INVERT, invert)), true))
                    .isZero();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    @Tag("jdk25")
    @Tag("slow")
    void onAFakeDriver(Plugin plugin) {
        boolean hasBlas = plugin.vendor() == Vendor.CUDA || plugin.vendor() == Vendor.HIP;
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = Accelport.open(options -> {
                plugin.configure(options, driver);
                driver.options()
                        .forEach((name, value) ->
                                options.backendOption(plugin.vendor().type(), name, value));
            })) {
                assertThat(check(plugin.device(port, 1), KernelImage.ofBinary(ModuleImage.of()), hasBlas))
                        .isGreaterThan(hasBlas ? 35 : 5);
            }
            driver.assertClean();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource(RealRuntime.class)
    void onARealRuntime(RealRuntime runtime) {
        runtime.runTests(runtime == RealRuntime.HIP ? OnAmdsRuntime.class : OnOpenCl.class);
    }

    static class OnOpenCl {
        @Test
        void aLongRunOfLaunchesFinishesWithoutAWait() {
            try (Accelport port = Accelport.open();
                    DeviceStream stream = port.device("opencl:0").newStream();
                    DeviceStream reader = stream.device().newStream();
                    KernelModule module = stream.device().loadModule(INVERT);
                    DeviceBuffer buffer = stream.upload(new byte[2]);
                    DeviceGraph graph = stream.capture(on -> {
                        for (int i = 0; i < 75; i++) {
                            on.launch(module.kernel(ModuleImage.INVERT), LaunchShape.grid(1), buffer, 1L);
                        }
                    })) {
                stream.launch(graph);
                while (!stream.isIdle()) {
                    LockSupport.parkNanos(200_000);
                }
                assertThat(reader.downloadBytes(buffer)).containsExactly(-1, 0);
            }
        }

        @Test
        void programs() {
            try (Accelport port = Accelport.open()) {
                assertThat(check(port.device("opencl:0"), INVERT, true)).isZero();
            }
        }
    }

    static class OnAmdsRuntime {
        /** The stand-in runs no matrix product. */
        @Test
        void programs() {
            try (Accelport port = Accelport.open()) {
                assertThat(check(port.device("hip:1"), INVERT, false)).isGreaterThan(35);
                assertThat(HsaStandIn.kernelsNotRun()).isZero();
            }
        }

        @Test
        void anotherThreadWorksDuringANativeCapture() {
            try (Accelport port = Accelport.open()) {
                NativeGraphsTest.captureBesideOtherWork(port.device("hip:0"));
            }
        }

        @Test
        void changingAScalarAgainAndAgainTakesNoMoreMemory() {
            try (Accelport port = Accelport.open()) {
                Device device = port.device("hip:0");
                DeviceStream stream = device.defaultStream();
                Kernel invert = device.loadModule(INVERT).kernel(ModuleImage.INVERT);
                DeviceBuffer buffer = stream.upload(new byte[2]);
                KernelScalar count = KernelScalar.ofLong(0);
                DeviceGraph graph = stream.capture(on -> {
                    for (int i = 0; i < 101; i++) {
                        on.launch(invert, LaunchShape.grid(1), buffer, count);
                    }
                });
                long[] free = new long[2];
                for (int half = 0; half < 2; half++) {
                    for (int replay = 0; replay < 501; replay++) {
                        count.set(1 + replay % 2);
                        stream.launch(graph);
                        stream.synchronize();
                    }
                    free[half] = device.memory().freeBytes();
                }
                assertThat(graph.isNative()).isTrue();
                assertThat(stream.downloadBytes(buffer)).containsExactly(0, 0);
                assertThat(free[0] - free[1]).isLessThan(2 << 20);
            }
        }
    }
}
