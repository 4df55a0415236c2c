package io.accelport.plugin.hip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.HsaStandIn;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import io.accelport.vendortests.Arguments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The allocator's strategies and the places where AMD's runtime surprises, for {@link AmdRuntimeTest}. */
class AmdRuntimeCases {
    private record Filled(DeviceBuffer buffer, byte value) {}

    private static Accelport open(String settings) {
        return Accelport.open(options ->
                options.onlyGivenProviders().provider(new HipProvider()).settings(settings));
    }

    @Test
    void itIsAmdsRelease63WithTwoDevicesThatMapMemory() {
        try (Accelport port = open("")) {
            assertThat(port.devices()).hasSize(2).allSatisfy(device -> {
                assertThat(device.driverName()).startsWith("HIP runtime 6.3.");
                assertThat(device.properties().name()).contains("stand-in");
                assertThat(device.supports(VirtualMemory.class)).isTrue();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "expandable_segments:True", "backend:stitched", "max_split_size_mb:24"})
    void buffersOfEverySizeKeepTheirBytesAndAllMemoryComesBack(String settings) {
        Random random = new Random(1);
        try (Accelport port = open(settings)) {
            Device device = port.device("hip:1");
            long freeAtFirst = device.memory().freeBytes();
            List<Filled> live = new ArrayList<>();
            try (DeviceStream stream = device.newStream()) {
                for (int i = 0; i < 60; i++) {
                    // Both sizes come to lie across the ends of pages.
                    DeviceBuffer buffer = stream.allocate(i % 5 == 4 ? (20 + random.nextInt(24)) << 20 : 900_001);
                    stream.fill(buffer, (byte) (i + 1));
                    live.add(new Filled(buffer, (byte) (i + 1)));
                    if (live.size() > 8) {
                        verifyAndClose(stream, live.remove(random.nextInt(live.size())));
                    }
                    if (i % 25 == 24) {
                        device.memory().emptyCache();
                    }
                }
                assertThatThrownBy(() -> stream.allocate(9L << 30)).isInstanceOf(OutOfDeviceMemoryException.class);
                live.forEach(filled -> verifyAndClose(stream, filled));
            }
            device.memory().emptyCache();
            // The runtime keeps some memory of its own for each queue.
            assertThat(device.memory().freeBytes()).isGreaterThan(freeAtFirst - (8 << 20));
        }
    }

    private static void verifyAndClose(DeviceStream stream, Filled filled) {
        byte[] expected = new byte[(int) filled.buffer().size()];
        byte[] seen = expected.clone();
        Arrays.fill(expected, filled.value());
        try (DeviceBuffer copy = stream.allocate(seen.length)) {
            stream.copy(filled.buffer(), copy);
            filled.buffer().close();
            stream.copy(copy, seen);
        }
        assertThat(Arrays.mismatch(seen, expected)).isEqualTo(-1);
    }

    @Test
    void aMappingThatFailsBeneathTheRuntimeIsAnErrorAndTheDeviceGoesOn() {
        try (Accelport port = open("expandable_segments:True")) {
            DeviceStream stream = port.device("hip:0").defaultStream();
            HsaStandIn.failNextMap();
            assertThatThrownBy(() -> stream.allocate(1000))
                    .isInstanceOf(DriverException.class)
                    .hasMessageContaining("mapped no page");

            DeviceBuffer buffer = stream.allocate(1000);
            stream.fill(buffer, (byte) 3);
            verifyAndClose(stream, new Filled(buffer, (byte) 3));
        }
    }

    @Test
    void freeingPinnedMemoryDoesNotFreeWhatAnotherThreadHasJustAllocated() throws Exception {
        Map<String, String> options = Map.of("library", System.getenv("ACCELPORT_HIP_LIBRARY"));
        ExecutorService other = Executors.newSingleThreadExecutor();
        try (Backend backend = new HipProvider().open(BackendContext.of(options))) {
            PinnedMemory pinned = backend.capability(PinnedMemory.class).orElseThrow();
            AllocatorHooks memory = backend.memory();
            long token = backend.devices().bind(0);
            HsaStandIn.lagAfterFree(5000);
            for (int round = 0; round < 20; round++) {
                long block = pinned.allocatePinned(0, 4096);
                Future<?> freeing = other.submit(() -> pinned.freePinned(0, block, 4096));
                List<Long> allocated = new ArrayList<>();
                do {
                    allocated.add(memory.allocate(0, 4096));
                    Thread.sleep(1);
                } while (!freeing.isDone());
                freeing.get();
                assertThatCode(() -> allocated.forEach(address -> memory.free(0, address, 4096)))
                        .doesNotThrowAnyException();
            }
            backend.devices().restore(token);
        } finally {
            HsaStandIn.lagAfterFree(0);
            other.shutdown();
        }
    }

    /** Through the SPI, since the core compares a block with the kernel's limit before it launches. */
    @Test
    void aBlockAboveTheKernelsLaunchBoundsIsTheCallersMistake() {
        Map<String, String> options = Map.of("library", System.getenv("ACCELPORT_HIP_LIBRARY"));
        try (Backend backend = new HipProvider().open(BackendContext.of(options))) {
            long token = backend.devices().bind(0);
            Kernels kernels = backend.capability(Kernels.class).orElseThrow();
            long module = kernels.loadModule(
                    0, KernelImage.ofSource("extern \"C\" __global__ void __launch_bounds__(256) narrow() {}"));
            long kernel = kernels.findKernel(0, module, "narrow");

            assertThatThrownBy(() ->
                            kernels.launch(0, 0, kernel, LaunchShape.grid(1).withBlock(512), new Arguments()))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("512");

            long before = HsaStandIn.kernelsNotRun();
            kernels.launch(0, 0, kernel, LaunchShape.grid(1).withBlock(256), new Arguments());
            backend.streams().synchronizeDevice(0);
            assertThat(HsaStandIn.kernelsNotRun()).isEqualTo(before + 1);
            kernels.unloadModule(0, module);
            backend.devices().restore(token);
        }
    }

    /** The runtime itself would fill a missing argument from neighbouring memory, and crash on the cut bundle. */
    @Test
    void aBundleFromTheCompilerIsCheckedWhenItIsLoadedAndWhenItIsLaunched() {
        KernelImage source = KernelImage.ofPortable("""
                __attribute__((reqd_work_group_size(64, 1, 1)))
                kernel void scale(global float *x, float by, int count) { x[count] *= by; }
                """);
        byte[] bundle = OffloadBundleTest.bundle(
                "gfx942", new HipProvider().compile(BackendContext.of(Map.of()), source, "gfx942"));
        try (Accelport port = open("")) {
            Device device = port.device("hip:0");
            assertThat(device.properties().architecture()).hasValue("gfx942");
            assertThatThrownBy(() -> device.loadModule(KernelImage.ofBinary(Arrays.copyOf(bundle, bundle.length / 2))))
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("cut short");
            try (KernelModule module = device.loadModule(KernelImage.ofBinary(bundle))) {
                Kernel kernel = module.kernel("scale");
                DeviceStream stream = device.defaultStream();
                LaunchShape shape = LaunchShape.grid(1).withBlock(64);
                assertThatThrownBy(() -> stream.launch(kernel, shape, null, 2f))
                        .isInstanceOf(BadArgumentException.class)
                        .hasMessageContainingAll("scale", "int count");
                assertThatThrownBy(() -> stream.launch(kernel, shape, null, 2, 0))
                        .isInstanceOf(BadArgumentException.class)
                        .hasMessageContainingAll("scale", "float by");
                assertThatThrownBy(() -> stream.launch(kernel, shape.withBlock(128), null, 2f, 0))
                        .isInstanceOf(BadArgumentException.class)
                        .hasMessageContaining("at most 64 threads");

                long before = HsaStandIn.kernelsNotRun();
                stream.launch(kernel, shape, null, 2f, 0);
                stream.synchronize();
                assertThat(HsaStandIn.kernelsNotRun()).isEqualTo(before + 1);
            }
        }
    }
}
