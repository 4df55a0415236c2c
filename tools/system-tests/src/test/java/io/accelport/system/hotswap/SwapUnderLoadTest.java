package io.accelport.system.hotswap;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.RealRuntime;
import io.accelport.doubles.Vendor;
import io.accelport.examples.Examples;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the hot-swap example. {@code -Daccelport.swaps=1000 -Daccelport.live.mib=1024} gives the full form. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
@Tag("jdk25")
@Tag("slow")
class SwapUnderLoadTest {
    private static final int SWAPS = Integer.getInteger("accelport.swaps", 6);
    private static final int LIVE_MIB = Integer.getInteger("accelport.live.mib", 16);

    static Stream<Arguments> modesAndBindings() {
        List<String> bindings = Runtime.version().feature() >= 22 ? List.of("jna", "foreign") : List.of("jna");
        return Stream.of("beside", "update", "folder")
                .flatMap(mode -> bindings.stream().map(binding -> Arguments.of(mode, binding)));
    }

    private static void assertSwaps(String type, String mode, int swaps, Map<String, String> options)
            throws IOException {
        StringWriter out = new StringWriter();
        options.forEach((name, value) -> System.setProperty("accelport." + type + "." + name, value));
        int status;
        try {
            status = Examples.commandLine()
                    .setOut(new PrintWriter(out))
                    .execute(
                            "hot-swap",
                            "--json",
                            "--device=" + type,
                            "--mode=" + mode,
                            "--swaps=" + swaps,
                            "--broken-every=" + Math.min(10, swaps),
                            "--threads=8",
                            "--live-mib=" + LIVE_MIB,
                            "--rest-micros=4000");
        } finally {
            options.keySet().forEach(name -> System.clearProperty("accelport." + type + "." + name));
        }
        System.out.print(type + " " + mode + " " + options.getOrDefault("binding", "") + " " + out);
        assertThat(status).isZero();
        assertFigures(out.toString(), swaps);
    }

    private static void assertFigures(String json, int swaps) throws IOException {
        JsonNode figures = new ObjectMapper().readTree(json);
        assertThat(figures.get("swaps").asInt()).isEqualTo(swaps);
        assertThat(figures.get("refused").asInt()).isEqualTo(Math.max(1, swaps / 10));
        assertThat(figures.get("requests").asLong()).isGreaterThan(swaps);
        assertThat(figures.get("failures").asLong()).isZero();
        assertThat(figures.get("loaders_left").asLong()).isZero();
        assertThat(figures.has("longest_pause_ms")).isTrue();
    }

    @ParameterizedTest
    @MethodSource("modesAndBindings")
    void theCudaDoubleServesThroughEverySwapAndLeaksNothing(String mode, String binding) throws IOException {
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            assertSwaps("cuda", mode, SWAPS, Map.of("library", driver.library().toString(), "binding", binding));
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leaks())
                    .allSatisfy((kind, count) -> assertThat(count).as(kind).isZero());
        }
    }

    @ParameterizedTest
    @MethodSource("modesAndBindings")
    void poclServesThroughEverySwap(String mode, String binding) throws IOException {
        Prerequisites.pocl();
        assertSwaps("opencl", mode, SWAPS, Map.of("binding", binding));
    }

    @ParameterizedTest
    @ValueSource(strings = {"beside", "update", "folder"})
    void amdsOwnRuntimeServesThroughEverySwap(String mode) throws IOException {
        String output = RealRuntime.HIP.runMain(
                Map.of(),
                Examples.class,
                "hot-swap",
                "--json",
                "--device=hip",
                "--mode=" + mode,
                "--swaps=" + SWAPS,
                "--broken-every=" + Math.min(10, SWAPS),
                "--threads=8",
                "--live-mib=" + LIVE_MIB,
                "--rest-micros=4000");
        assertFigures(output.substring(output.indexOf('{')), SWAPS);
    }

    @ParameterizedTest
    @EnumSource(names = {"HIP", "BANG", "NPU"})
    void theOtherVendorsSurviveUpdatesInPlace(Vendor vendor) throws IOException {
        try (DriverDouble driver = DriverDouble.of(vendor)) {
            assertSwaps(vendor.type(), "update", 3, driver.options());
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leakCount()).isZero();
        }
    }

    @Test
    void theHostNeedsNoDriver() throws IOException {
        assertSwaps("host", "update", 6, Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"beside", "update", "folder"})
    void aHundredSwapsWithBrokenJarsAmongThemLoseNothing(String mode) throws IOException {
        assertSwaps("host", mode, 100, Map.of());
    }
}
