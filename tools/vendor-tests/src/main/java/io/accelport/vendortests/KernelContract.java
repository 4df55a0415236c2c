package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.RecordedLaunch;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelStructure;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Modules, launches and the packing of their arguments. */
public interface KernelContract extends PluginUnderTest {
    /** Launches the fake driver's recording kernel, and returns what reached it. */
    default RecordedLaunch record(Rig rig, LaunchShape shape, Arguments arguments) {
        long kernel = rig.kernel(ModuleImage.of(arguments.sizes()), ModuleImage.RECORD);
        rig.on(0, () -> {
            rig.capability(Kernels.class).launch(0, rig.stream(0), kernel, shape, arguments);
            rig.streams().synchronizeDevice(0);
        });
        return rig.driver().recordedLaunch();
    }

    /** Fails unless a launch of the shape is refused with these words. */
    default void assertRefused(Rig rig, LaunchShape shape, String words) {
        assertThatExceptionOfType(BadArgumentException.class)
                .isThrownBy(() -> record(rig, shape, new Arguments()))
                .withMessageContaining(words);
    }

    @Test
    default void packsEveryKindOfArgumentAsCDoes() {
        Arguments arguments = new Arguments()
                .and(Kind.INT8, -2)
                .and(Kind.ADDRESS, 0x1122334455667788L)
                .and(Kind.INT8, 3)
                .and(Kind.INT16, -4)
                .and(Kind.FLOAT32, Float.floatToRawIntBits(1.5f))
                .and(Kind.INT32, -5)
                .and(Kind.FLOAT64, Double.doubleToRawLongBits(-2.0))
                .and(Kind.INT64, -6)
                .and(Kind.INT16, 7);
        try (Rig rig = rig()) {
            RecordedLaunch launch = record(rig, LaunchShape.grid(5), arguments);
            assertThat(launch.grid()).containsExactly(5, 1, 1);
            assertThat(launch.arguments())
                    .isEqualTo("fe00000000000000" + "8877665544332211" + "0300fcff0000c03f" + "fbffffff00000000"
                            + "00000000000000c0" + "faffffffffffffff" + "0700");
        }
    }

    @Test
    default void launchesWithNoArgumentsAndWithTheMost() {
        Arguments most = new Arguments();
        StringBuilder packed = new StringBuilder();
        for (int i = 0; i < Arguments.MAXIMUM_COUNT; i++) {
            most.and(Kind.INT64, i);
            packed.append("%02x00000000000000".formatted(i));
        }
        try (Rig rig = rig()) {
            assertThat(record(rig, LaunchShape.grid(1), most).arguments()).isEqualTo(packed.toString());
            assertThat(record(rig, LaunchShape.grid(1), new Arguments()).arguments())
                    .isEmpty();
        }
    }

    @Test
    default void aBinaryTakesStructuresAndIsCheckedAgainstThePortableSourceBesideIt() {
        KernelImage image = KernelImage.ofPortable(
                        "kernel void accelport_record(global int *out, float by, short2 pair) {}")
                .or(KernelImage.ofJava(Map.of()))
                .or(KernelImage.ofBinary(new byte[] {1}).forTarget("other"))
                .or(KernelImage.ofBinary(ModuleImage.of(8, 4, 4)).forTarget(vendor().type()));
        onDevice((driver, device) -> {
            try (KernelModule module = device.loadModule(image)) {
                Kernel kernel = module.kernel(ModuleImage.RECORD);
                DeviceStream stream = device.defaultStream();
                LaunchShape shape = LaunchShape.grid(1);
                KernelStructure pair = KernelStructure.of((short) 1, (short) 2);
                assertThat(module.form()).isEqualTo(KernelImage.Form.BINARY);
                assertThatExceptionOfType(BadArgumentException.class)
                        .isThrownBy(() -> stream.launch(kernel, shape, null, 2, pair))
                        .withMessageContainingAll(ModuleImage.RECORD, "float by", "an int");
                assertThatExceptionOfType(BadArgumentException.class)
                        .isThrownBy(() -> stream.launch(kernel, shape, null, 2f))
                        .withMessageContaining("short2 pair");

                stream.launch(kernel, shape, null, 2f, pair);
                stream.synchronize();
                assertThat(driver.recordedLaunch().arguments()).isEqualTo("0".repeat(16) + "00000040" + "01000200");
            }
        });
    }

    @Test
    default void runsAKernelInTheOrderOfItsStream() {
        try (Rig rig = rig()) {
            long address = rig.holding(0, new byte[4]);
            long kernel = rig.kernel(ModuleImage.of(), ModuleImage.INVERT);
            Arguments arguments = new Arguments().and(Kind.ADDRESS, address).and(Kind.INT64, 3);
            rig.on(0, () -> {
                rig.memory().fill(0, rig.stream(0), address, 4, (byte) 0xf0);
                rig.capability(Kernels.class).launch(0, rig.stream(0), kernel, LaunchShape.grid(2), arguments);
            });
            assertThat(rig.download(0, address, 4)).containsExactly(0x0f, 0x0f, 0x0f, 0xf0);
        }
    }

    @Test
    default void aKernelThatFaultsLosesTheDevice() {
        try (Rig rig = rig()) {
            Kernels kernels = rig.capability(Kernels.class);
            rig.on(0, () -> {
                long module = kernels.loadModule(0, KernelImage.ofBinary(ModuleImage.of()));
                Arguments wild = new Arguments().and(Kind.ADDRESS, 4096).and(Kind.INT64, 8);
                long stream = rig.stream(0);
                kernels.launch(0, stream, kernels.findKernel(0, module, ModuleImage.INVERT), LaunchShape.grid(1), wild);
                assertThatExceptionOfType(DeviceLostException.class)
                        .isThrownBy(() -> rig.streams().synchronizeStream(0, stream));
                try {
                    kernels.unloadModule(0, module);
                } catch (DeviceLostException sticky) {
                    rig.mayStrand("module");
                }
            });
            assertThat(rig.driver().takeViolations()).singleElement().asString().contains("0x1000");
        }
    }

    @Test
    default void refusesImagesAndNamesThatCannotBeRight() throws Exception {
        try (Rig rig = rig()) {
            byte[] elf = Files.readAllBytes(rig.driver().library());
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(Arrays.copyOf(elf, elf.length - 1), "any"))
                    .withMessageContaining("cut short");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(new byte[0], "any"))
                    .withMessageContaining("empty");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(new byte[] {1, 2, 3}, "any"))
                    .withMessageContaining("refused the module");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(ModuleImage.of(), "absent"))
                    .withMessageContaining("'absent'");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(ModuleImage.of(), ModuleImage.INVERT + "\0more"));
            assertThatExceptionOfType(UnsupportedFeatureException.class)
                    .isThrownBy(() -> rig.get(
                            0, () -> rig.capability(Kernels.class).loadModule(0, KernelImage.ofSource("void f() {}"))));
        }
    }

    @Test
    default void bindsLaunchesAndQueriesWithoutGarbage() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Arguments arguments = new Arguments().and(Kind.ADDRESS, 0).and(Kind.INT32, 1);
        LaunchShape shape = LaunchShape.grid(1);
        int rounds = 2000;
        try (Rig rig = rig()) {
            long kernel = rig.kernel(ModuleImage.of(arguments.sizes()), ModuleImage.RECORD);
            long stream = rig.stream(0);
            long event = rig.get(0, () -> rig.streams().createEvent(0, false));
            rig.finallyOn(0, () -> rig.streams().destroyEvent(0, event));
            DeviceGuardProvider devices = rig.backend().devices();
            StreamProvider streams = rig.streams();
            Kernels kernels = rig.capability(Kernels.class);

            // The first pass links the calls, and so does allocate.
            long allocated = 0;
            for (int pass = 0; pass < 2; pass++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < rounds; i++) {
                    long token = devices.bind(0);
                    kernels.launch(0, stream, kernel, shape, arguments);
                    streams.isFinished(0, streams.record(0, event, stream));
                    devices.restore(token);
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(allocated / rounds).as("bytes a round").isLessThan(8);
            assertThat(rig.driver().calls(VendorCalls.of(vendor()).queryEvent()))
                    .isEqualTo(2L * rounds);
        }
    }
}
