package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelStructure;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.vendortests.CompilerContract;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real NVRTC, alone and in front of the fake driver, which reads a binary's parameters and runs none of its code. */
@Tag("slow")
class NvrtcTest implements CompilerContract {
    private static final KernelImage RECORD = KernelImage.ofPortable("""
            typedef struct { int a; double b; } Pair;
            kernel void accelport_record(char flag, Pair pair, local int *shared, float by, global int *out) {
                out[0] = shared[1] = flag + pair.b * by;
            }
            """);

    @TempDir
    Path folder;

    @Override
    public CudaProvider provider() {
        return new CudaProvider();
    }

    @Override
    public Path compilerLibrary() {
        return Prerequisites.condaEnvironment("nvrtc", "cuda-nvrtc=13.4").resolve("lib/libnvrtc.so.13");
    }

    @Override
    public String architecture() {
        return "sm_90";
    }

    @Override
    public List<String> unknownArchitectures() {
        return List.of("sm_999", "sm_35", "gfx942");
    }

    private void on(DriverDouble.Builder description, BiConsumer<DriverDouble, Device> test) {
        String compiler = compilerLibrary().toString();
        try (DriverDouble driver = description.build()) {
            try (Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                    .provider(provider())
                    .backendOption("cuda", "library", driver.library().toString())
                    .backendOption("cuda", "compiler_library", compiler)
                    .backendOption(
                            "cuda", "kernel_cache", folder.resolve("cache").toString()))) {
                test.accept(driver, port.device("cuda:0"));
            }
            driver.assertClean();
        }
    }

    private static DriverDouble.Builder driver() {
        return DriverDouble.builder(Vendor.CUDA);
    }

    private static void assertLaunchesAreChecked(DriverDouble driver, Device device, KernelImage image) {
        try (KernelModule module = device.loadModule(image)) {
            Kernel kernel = module.kernel("accelport_record");
            DeviceStream stream = device.defaultStream();
            LaunchShape shape = LaunchShape.grid(1).withSharedBytes(8);
            KernelStructure pair = KernelStructure.of(7, 1d);
            assertThat(kernel.parameters().orElseThrow()).hasToString("[char flag, struct pair, float by, void* out]");

            stream.launch(kernel, shape, (byte) 1, pair, 2f, null);
            stream.synchronize();
            assertThat(driver.recordedLaunch().arguments())
                    .isEqualTo("0100000000000000" + "0700000000000000000000000000f03f" + "0000004000000000"
                            + "0".repeat(16));

            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> stream.launch(kernel, shape, (byte) 1, pair, 2, null))
                    .withMessageContainingAll("accelport_record", "float by");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> stream.launch(kernel, shape, (byte) 1, pair, 2f))
                    .withMessageContaining("out");
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> stream.launch(kernel, LaunchShape.grid(1), (byte) 1, pair, 2f, null))
                    .withMessageContaining("withSharedBytes");
        }
    }

    @Test
    void launchesOfPortableKernelsAreCheckedWithOrWithoutTheDriversHelp() {
        on(driver(), (driver, device) -> assertLaunchesAreChecked(driver, device, RECORD));
        on(
                driver().without("cuFuncGetParamInfo"),
                (driver, device) -> assertLaunchesAreChecked(driver, device, RECORD));
    }

    @Test
    void aChipThatIsNewerThanTheCompilerGetsPtx() throws IOException {
        on(driver().set("capability_major", 30), (driver, device) -> assertLaunchesAreChecked(driver, device, RECORD));
        assertThat(Files.readString(cached()[0].toPath(), ISO_8859_1)).contains(".entry");
    }

    @Test
    void aBinaryThatWasCompiledAheadOfTimeKeepsItsSignatures() {
        for (String architecture : List.of("sm_86", "compute_75")) {
            KernelImage binary = KernelImage.ofBinary(compile(RECORD, architecture));
            on(driver(), (driver, device) -> assertLaunchesAreChecked(driver, device, binary));
        }
    }

    private File[] cached() {
        return folder.resolve("cache").toFile().listFiles();
    }

    @Test
    void eachBuildIsKeptOnceUnlessItReadsOtherFiles() throws IOException {
        Path header = folder.resolve("type.h");
        KernelImage including = KernelImage.ofSource(
                "#include \"type.h\"\nextern \"C\" __global__ void accelport_record(T x) {}", "-I \"" + folder + "\"");
        for (String type : List.of("int", "float")) {
            Files.writeString(header, "typedef " + type + " T;\n");
            on(driver(), (driver, device) -> {
                device.loadModule(RECORD).close();
                device.loadModule(RECORD.withConstant("N", 1)).close();
                try (KernelModule module = device.loadModule(including)) {
                    assertThat(module.form()).isEqualTo(KernelImage.Form.SOURCE);
                    assertThat(module.kernel("accelport_record").parameters().orElseThrow())
                            .hasToString("[" + type + " x]");
                }
            });
            assertThat(cached()).hasSize(2);
        }
        on(
                driver().set("capability_major", 30),
                (driver, device) -> device.loadModule(RECORD).close());
        assertThat(cached()).hasSize(3);
    }
}
