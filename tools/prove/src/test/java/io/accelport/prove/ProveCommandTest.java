package io.accelport.prove;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.cli.Main;
import io.accelport.cli.terminal.Terminal;
import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.RealRuntime;
import io.accelport.doubles.Vendor;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** CI also runs every step on PoCL, from the packed kit. */
@Tag("slow")
class ProveCommandTest {
    private record Run(int status, String out, String err) {}

    private static Run prove(Map<String, String> environment, String... options) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), environment, false);
        int status = Main.run(
                terminal,
                List.of(new ProveCommand(terminal)),
                Stream.concat(Stream.of("prove"), Stream.of(options)).toArray(String[]::new));
        return new Run(status, out.toString(), err.toString());
    }

    @Test
    void withoutTheDeviceThereIsNoReportAndTheReasonIsGiven() {
        Run run = prove(Map.of("ACCELPORT_CUDA_LIBRARY", "/missing/libcuda.so.1"), "--type", "CUDA");

        assertThat(run.status()).isOne();
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("no device to prove", "/missing/libcuda.so.1");
    }

    @Test
    void badOptionsAreRefused() {
        assertThat(prove(Map.of(), "--steps", "gem").status()).isEqualTo(2);
        assertThat(prove(Map.of(), "--timeout", "0").err()).contains("--timeout takes 1 or more");
    }

    @Test
    void aStepThatOutlastsItsTimeIsStoppedAndFails() throws Exception {
        Outcome outcome = StepProcess.run(Step.SWAPS, "host", false, Duration.ofMillis(1), Map.of());

        assertThat(outcome.result()).isEqualTo(Outcome.Result.FAILED);
        assertThat(outcome.detail()).contains("did not end within");
        assertThat(ProcessHandle.current().children()).noneMatch(ProcessHandle::isAlive);
    }

    @Test
    void whatADriverSaysStaysTextInTheReport() {
        Report report = new Report();
        report.add(Step.DEVICE, Outcome.passed("acme").with(List.of(List.of("Device", "<b>A|B</b>"))), Duration.ZERO);
        report.add(Step.GEMM, Outcome.failed("CL_INVALID_VALUE\n[_x_](y) `*"), Duration.ZERO);

        assertThat(report.toMarkdown(Duration.ZERO))
                .contains("| Device | \\<b>A\\|B\\</b> |", "| FAILED | 0 | CL_INVALID_VALUE \\[\\_x_](y) \\`\\* |");
    }

    @Test
    void theHostIsNotTakenForACard() {
        Map<String, String> nothing = new HashMap<>();
        Stream.of("CUDA", "HIP", "BANG", "NPU", "OPENCL")
                .forEach(type -> nothing.put("ACCELPORT_" + type + "_LIBRARY", "/missing/library.so"));

        assertThat(prove(nothing).err()).contains("only the host backend works here", "cuda");
    }

    @Test
    void aDeviceThatRunsNoKernelFailsEveryStepThatNeedsOne() {
        Run run = prove(RealRuntime.HIP.environment(), "--steps", "kernels,gemm,assertion,graphs,encoder");

        assertThat(run.status()).isOne();
        assertThat(run.out())
                .contains("on hip:0", "0 passed, 5 failed", "The blocks' sums: value 0", "The product ")
                .contains("One thread should have failed", "Replay 1: value", "The vector of text 0");
    }

    @Test
    void aSmallCardIsFilledOnRequestAndAMissingCompilerOnlySkips() {
        try (DriverDouble driver =
                DriverDouble.builder(Vendor.CUDA).capacity(256 << 20).build()) {
            Map<String, String> environment = new HashMap<>(driver.environment());
            environment.put("ACCELPORT_CUDA_COMPILER_LIBRARY", "/missing/libnvrtc.so");
            Run run = prove(environment, "--steps", "kernels", "--fill");

            assertThat(run.out()).contains("on cuda:0", "1 passed, 0 failed and 1 skipped", "refused more", "NVRTC");
            assertThat(run.status()).isZero();
        }
    }

    @Test
    void bothSidesAreTimedOnTheLibraryThatTheUserNamed() {
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            Run run = prove(driver.environment(), "--steps", "times");

            assertThat(run.out()).contains("1 passed, 0 failed", "Queue a launch", "with backend:stitched");
        }
    }

    @Test
    void aFaultThatEndsItsProcessIsReported() {
        Run run = prove(RealRuntime.POCL.environment(), "--type", "opencl", "--steps", "fault");

        assertThat(run.out()).contains("| A kernel's fault | observed |", "SIGSEGV");
    }
}
