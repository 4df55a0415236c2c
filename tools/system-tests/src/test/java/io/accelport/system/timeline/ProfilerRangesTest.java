package io.accelport.system.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.NamedRange;
import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Named ranges in the vendors' libraries, beside the fake drivers. */
@Tag("slow")
public class ProfilerRangesTest {
    private static final List<String> PRINTED = List.of(
            "start 100000001 outer", "start 100000002 %s 日本\\u0000 \\u001b[2J", "end 100000001", "end 100000002");

    @TempDir
    Path folder;

    public static void main(String[] device) {
        try (Accelport port = Accelport.open()) {
            DeviceStream stream = port.device(device[0]).defaultStream();
            NamedRange outer = stream.range("outer");
            NamedRange inner = stream.range("%s 日本\0\n\u001B[2J");
            CompletableFuture.runAsync(outer::close).join();
            inner.close();
            inner.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"nvtx13, auto", "nvtx12, required", "nvtx13, off"})
    void nvidiasLibraryPassesRangesToItsTool(String environment, String choice) throws Exception {
        Map<String, String> variables = Map.of(
                "CUDA_HOME", nvtx(environment).toString(),
                "ACCELPORT_CUDA_PROFILER_RANGES", choice,
                "NVTX_INJECTION64_PATH", printer("tool.so").toString());
        assertThat(rangesOn(Vendor.CUDA, variables)).isEqualTo(choice.equals("off") ? List.of() : PRINTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"})
    void aFakeRoctxGetsRanges(String file) throws Exception {
        printer(file);
        assertThat(rangesOn(Vendor.HIP, Map.of("ROCM_PATH", folder.toString()))).isEqualTo(PRINTED);
    }

    @Test
    void aMissingLibraryIsAnErrorOnlyIfItIsRequired() {
        String missing = folder.resolve("missing.so").toString();
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            try (Accelport port = TimelineOnDriversTest.open(driver, Map.of("profiler_library", missing))) {
                DeviceStream stream = port.device("cuda:0").defaultStream();
                assertThat(stream.range("one"))
                        .as("a range that nothing records")
                        .isSameAs(stream.range("two"));
            }
            try (Accelport port = TimelineOnDriversTest.open(
                    driver, Map.of("profiler_library", missing, "profiler_ranges", "required"))) {
                assertThatThrownBy(() -> port.device("cuda:0").defaultStream().range("one"))
                        .isInstanceOf(BackendUnavailableException.class)
                        .hasMessageContainingAll("NVTX", missing);
            }
        }
    }

    private static Path nvtx(String environment) {
        return Prerequisites.condaEnvironment(environment, "cuda-nvtx");
    }

    private Path printer(String file) throws IOException, InterruptedException {
        Path library = Files.createDirectories(folder.resolve("lib")).resolve(file);
        Path source = Path.of(System.getProperty("accelport.root"), "tools/system-tests/src/test/c/range_printer.c");
        run(new ProcessBuilder(
                Prerequisites.compiler().toString(),
                "-shared",
                "-fPIC",
                "-I" + nvtx("nvtx13").resolve("targets/x86_64-linux/include"),
                source.toString(),
                "-o" + library));
        return library;
    }

    private static List<String> rangesOn(Vendor vendor, Map<String, String> variables) throws Exception {
        try (DriverDouble driver = DriverDouble.of(vendor)) {
            ProcessBuilder program = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    ProfilerRangesTest.class.getName(),
                    vendor.type() + ":0");
            program.environment().remove("LD_LIBRARY_PATH");
            program.environment().putAll(driver.environment());
            program.environment().putAll(variables);
            return run(program)
                    .lines()
                    .filter(line -> line.matches("(start|end) .*"))
                    .toList();
        }
    }

    private static String run(ProcessBuilder program) throws IOException, InterruptedException {
        Process process = program.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
