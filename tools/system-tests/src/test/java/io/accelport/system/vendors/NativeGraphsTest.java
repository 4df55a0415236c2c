package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.LongByReference;
import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.ModuleImage;
import io.accelport.doubles.Vendor;
import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelScalar;
import io.accelport.runtime.Options;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Graphs that a fake driver captures. A call that invalidates a capture is a violation there, which fails the test. */
class NativeGraphsTest {
    private static final LaunchShape ONE = LaunchShape.grid(1);
    private static final int GLOBAL_MODE = 0;

    /** The names of a driver's functions. */
    private record Names(
            String begin, String end, String destroy, String replay, String launch, String fill, String poll) {
        static Names of(Vendor vendor) {
            String[] names = (switch (vendor) {
                        case CUDA ->
                            "cuStreamBeginCapture_v2 cuStreamEndCapture cuGraphDestroy cuGraphLaunch cuLaunchKernel"
                                    + " cuMemsetD8Async cuEventQuery";
                        case HIP ->
                            "hipStreamBeginCapture hipStreamEndCapture hipGraphDestroy hipGraphLaunch hipModuleLaunchKernel"
                                    + " hipMemsetAsync hipEventQuery";
                        case BANG ->
                            "cnrtQueueBeginCapture cnrtQueueEndCapture cnrtTaskTopoDestroy cnrtTaskTopoEntityInvoke"
                                    + " cnInvokeKernel cnrtMemsetAsync cnrtQueryNotifier";
                        case NPU ->
                            "aclmdlRICaptureBegin aclmdlRICaptureEnd aclmdlRIDestroy aclmdlRIExecuteAsync"
                                    + " aclrtLaunchKernelWithArgsArray aclrtMemsetAsync aclrtQueryEventStatus";
                    })
                    .split(" ", -1);
            return new Names(names[0], names[1], names[2], names[3], names[4], names[5], names[6]);
        }
    }

    private record Setup(
            DriverDouble driver,
            Accelport port,
            Device device,
            DeviceStream stream,
            DeviceBuffer buffer,
            Kernel invert,
            Names names) {
        /** Calls the driver as another library in the process would. */
        @SuppressWarnings("try")
        int call(String function, Object... arguments) {
            try (Guard bound = stream.guard();
                    NativeLibrary library =
                            NativeLibrary.getInstance(driver.library().toString())) {
                return library.getFunction(function).invokeInt(arguments);
            }
        }

        int fillNatively(long address, int value, long bytes, long handle) {
            return driver.vendor() == Vendor.NPU
                    ? call(names.fill, address, bytes, value, bytes, handle)
                    : call(names.fill, address, value, bytes, handle);
        }

        byte[] bytes() {
            return stream.downloadBytes(buffer);
        }
    }

    private static void on(Vendor vendor, Consumer<Setup> test) {
        on(DriverDouble.builder(vendor), options -> {}, test);
    }

    private static void on(DriverDouble.Builder description, Consumer<Options> configure, Consumer<Setup> test) {
        try (DriverDouble driver = description.build()) {
            String type = driver.vendor().type();
            try (Accelport port = Accelport.open(options -> {
                        driver.options().forEach((name, value) -> options.backendOption(type, name, value));
                        configure.accept(options);
                    });
                    DeviceStream stream = port.device(type + ":0").newStream();
                    DeviceBuffer buffer = stream.upload(new byte[4]);
                    KernelModule module = stream.device().loadModule(KernelImage.ofBinary(ModuleImage.of()))) {
                Kernel invert = module.kernel(ModuleImage.INVERT);
                test.accept(
                        new Setup(driver, port, stream.device(), stream, buffer, invert, Names.of(driver.vendor())));
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void aReplayIsOneDriverCall(Vendor vendor) {
        on(vendor, it -> {
            try (DeviceGraph graph = it.stream.capture(on -> {
                on.fill(it.buffer, (byte) 1);
                for (int i = 0; i < 75; i++) {
                    on.launch(it.invert, ONE, it.buffer, 3L);
                }
            })) {
                List<String> others = List.of(it.names.launch, it.names.fill, it.names.poll);
                List<Long> before = others.stream().map(it.driver::calls).toList();
                assertThat(it.driver.kernelsRun()).isZero();

                it.stream.launch(graph);

                assertThat(it.driver.calls(it.names.replay)).isOne();
                assertThat(others.stream().map(it.driver::calls)).isEqualTo(before);
                assertThat(it.bytes()).containsExactly(~1, ~1, ~1, 1);
                assertThat(it.driver.kernelsRun()).isEqualTo(75);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"CUDA, cuGraphExecKernelNodeSetParams", "HIP, hipGraphExecKernelNodeSetParams"})
    void onlyALaunchWhoseScalarChangedCostsAnotherCall(Vendor vendor, String update) {
        on(vendor, it -> {
            KernelScalar changing = KernelScalar.ofLong(1);
            try (DeviceGraph graph = it.stream.capture(on -> {
                on.launch(it.invert, ONE, it.buffer, KernelScalar.ofLong(4));
                on.launch(it.invert, ONE, it.buffer, changing);
            })) {
                it.driver.pause();
                it.stream.launch(graph);
                changing.set(3);
                it.stream.launch(graph);
                it.stream.launch(graph);
                it.driver.resume();

                assertThat(it.driver.calls(update)).isOne();
                assertThat(it.bytes()).containsExactly(0, -1, -1, -1);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void nativeCodesWorkOnAHandleFromInsideTheBodyIsCaptured(Vendor vendor) {
        on(vendor, it -> {
            long address = it.buffer.address();
            try (DeviceGraph graph = it.stream.capture(on -> {
                on.fill(it.buffer, (byte) 1);
                assertThat(it.fillNatively(address, 5, 3, on.nativeHandle())).isZero();
                on.launch(it.invert, ONE, it.buffer, 1L);
            })) {
                it.device.synchronize();
                assertThat(it.bytes()).containsOnly(0);
                it.stream.launch(graph);
                assertThat(it.bytes()).containsExactly(~5, 5, 5, 1);
            }
        });
    }

    @Test
    void nativeCodeThatInvalidatesTheCaptureFailsItAndLeavesTheStreamUsable() {
        on(Vendor.CUDA, it -> {
            assertThatThrownBy(() -> it.stream.capture(on -> it.call("cuStreamSynchronize", on.nativeHandle())))
                    .isInstanceOf(AccelportException.class)
                    .hasMessageContainingAll("cuStreamEndCapture", "INVALIDATED");
            assertThat(it.driver.takeViolations()).singleElement().asString().contains("a wait for its stream");

            it.stream.fill(it.buffer, (byte) 2);
            it.device.synchronize();
            assertThat(it.bytes()).containsOnly(2);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "CUDA, ''",
        "CUDA, expandable_segments:True",
        "CUDA, backend:stitched",
        "HIP, ''",
        "HIP, expandable_segments:True",
        "BANG, ''",
        "NPU, ''"
    })
    void otherThreadsWorkDuringACapture(Vendor vendor, String settings) {
        on(DriverDouble.builder(vendor), options -> options.settings(settings), it -> {
            it.device.memory().emptyCache();
            long used = it.driver.usedBytes(0);
            captureBesideOtherWork(it.device);
            it.device.synchronize();
            it.device.memory().emptyCache();
            assertThat(it.driver.usedBytes(0)).isEqualTo(used);
        });
    }

    /** Holds a native capture open while another thread, and then the capturing thread, does all kinds of work. */
    static void captureBesideOtherWork(Device device) {
        try (DeviceStream stream = device.newStream();
                DeviceBuffer buffer = stream.upload(new byte[4]);
                DeviceGraph graph = stream.capture(on -> {
                    assertThat(on.nativeHandle()).isNotZero();
                    on.fill(buffer, (byte) 3);
                    CompletableFuture.runAsync(() -> work(device), task -> new Thread(task).start())
                            .join();
                    device.memory().emptyCache();
                    on.fill(buffer.slice(0, 1), (byte) 4);
                })) {
            assertThat(stream.downloadBytes(buffer)).containsOnly(0);
            stream.launch(graph);
            assertThat(stream.downloadBytes(buffer)).containsExactly(4, 3, 3, 3);
        }
    }

    private static void work(Device device) {
        try (DeviceStream stream = device.newStream()) {
            for (boolean caching : new boolean[] {false, true}) {
                device.memory().setCaching(caching);
                try (DeviceBuffer buffer = stream.allocate(3 << 20)) {
                    stream.fill(buffer, (byte) 8);
                    stream.completion().join();
                    assertThat(stream.downloadBytes(buffer.slice(0, 2))).containsOnly(8);
                }
            }
            try (DeviceGraph withPool = stream.capture(on -> {
                try (DeviceBuffer scratch = on.allocate(3 << 20)) {
                    on.fill(scratch, (byte) 1);
                }
            })) {
                stream.launch(withPool);
            }
            device.allocateHost(1 << 20).close();
            device.memory().emptyHostCache();
            device.memory().emptyCache();
            device.synchronize();
        }
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void pollingLeavesAnotherLibrarysCaptureInGlobalModeAlone(Vendor vendor) {
        on(vendor, it -> {
            try (DeviceStream foreign = it.device.newStream()) {
                long handle = foreign.nativeHandle();
                it.driver.pause();
                it.stream.fill(it.buffer, (byte) 1);
                DeviceEvent event = it.stream.record();
                CompletableFuture<Void> future = it.stream.completion();
                assertThat(it.call(it.names.begin, handle, GLOBAL_MODE)).isZero();

                assertThat(event.isFinished() || it.stream.isIdle()).isFalse();
                for (long before = it.driver.calls(it.names.poll); it.driver.calls(it.names.poll) == before; ) {
                    LockSupport.parkNanos(200_000);
                }
                it.driver.resume();
                future.join();

                LongByReference graph = new LongByReference();
                assertThat(it.call(it.names.end, handle, graph)).isZero();
                assertThat(it.call(it.names.destroy, graph.getValue())).isZero();
                event.close();
            }
        });
    }

    private static BackendProvider newProvider(Vendor vendor) {
        return ServiceLoader.load(BackendProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.info().type().toString().equals(vendor.type()))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void aGraphAndACaptureSurviveAHandover(Vendor vendor) {
        try (DriverDouble driver = DriverDouble.of(vendor)) {
            try (Accelport port = Accelport.open(options -> {
                options.onlyGivenProviders();
                driver.options().forEach((name, value) -> options.backendOption(vendor.type(), name, value));
            })) {
                Installation first = port.install(newProvider(vendor));
                DeviceStream stream = port.device(vendor.type() + ":0").defaultStream();
                try (DeviceBuffer buffer = stream.upload(new byte[2]);
                        DeviceGraph before = stream.capture(on -> on.fill(buffer, (byte) 1));
                        DeviceGraph across = stream.capture(on -> {
                            assertThat(on.nativeHandle()).isNotZero();
                            CompletableFuture.runAsync(() -> first.replaceWith(newProvider(vendor)))
                                    .join();
                            on.fill(buffer.slice(0, 1), (byte) 2);
                        })) {
                    assertThat(port.drains()).isEmpty();
                    // The successor's self-test has launched a graph.
                    assertThat(driver.calls(Names.of(vendor).replay)).isOne();

                    stream.launch(before);
                    stream.launch(across);

                    assertThat(stream.downloadBytes(buffer)).containsExactly(2, 1);
                    assertThat(driver.calls(Names.of(vendor).replay)).isEqualTo(3);
                }
            }
            driver.assertClean();
        }
    }

    private static void expectReplay(Setup it, boolean isNative) {
        try (DeviceGraph graph = it.stream.capture(on -> {
            on.fill(it.buffer, (byte) 1);
            on.launch(it.invert, ONE, it.buffer, 2L);
        })) {
            it.stream.launch(graph);
            assertThat(graph.isNative()).isEqualTo(isNative);
            assertThat(it.bytes()).containsExactly(~1, ~1, 1, 1);
        }
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void aDriverWithoutTheFunctionsLacksTheCapabilityAndStillReplays(Vendor vendor) {
        on(DriverDouble.builder(vendor).without(Names.of(vendor).replay), options -> {}, it -> {
            assertThat(it.device.supports(Graphs.class)).isFalse();
            expectReplay(it, false);
        });
    }

    @ParameterizedTest
    @CsvSource({"cuStreamBeginCapture_v2, 801", "cuLaunchKernel, 900", "cuGraphInstantiateWithFlags, 1"})
    void aCaptureThatTheDriverRefusesIsReplayedCallByCall(String function, int code) {
        on(Vendor.CUDA, it -> {
            it.driver.failNext(function, code);
            expectReplay(it, false);
            expectReplay(it, true);
        });
    }

    @Test
    void readingBytesBackToValidateThemLeavesACaptureAlone() {
        on(DriverDouble.builder(Vendor.CUDA), options -> options.backendOption("cuda", "validate", "bytes"), it -> {
            assertThat(it.device.driverName()).endsWith("(validated)");
            expectReplay(it, true);
        });
    }
}
