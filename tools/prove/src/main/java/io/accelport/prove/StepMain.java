package io.accelport.prove;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Runs one step. The arguments are the step, the backend's type, whether to fill the card, and the file to answer in. */
final class StepMain {
    /** This file beside the answer says that the faulty kernel was launched, so that the end of the process is its doing. */
    static final String FAULT_MARK = "fault";

    private StepMain() {}

    public static void main(String[] args) throws IOException {
        Path answer = Path.of(args[3]);
        Outcome outcome;
        try {
            outcome = run(Step.valueOf(args[0]), args[1], Boolean.parseBoolean(args[2]), answer);
        } catch (Exception | AssertionError | LinkageError failure) {
            Throwable cause =
                    failure instanceof ExecutionException && failure.getCause() != null ? failure.getCause() : failure;
            outcome = Outcome.failed(
                    cause instanceof AssertionError || cause instanceof AccelportException
                            ? String.valueOf(cause.getMessage())
                            : cause.toString());
        }
        outcome.writeTo(answer);
        System.exit(0);
    }

    private static Outcome run(Step step, String type, boolean mayFill, Path answer) throws Exception {
        return switch (step) {
            case DEVICE -> DeviceStep.run(type);
            case KERNELS -> on(type, KernelSteps::build, (port, device) -> KernelSteps.compute(device));
            case GEMM ->
                on(
                        type,
                        device -> device.gemmImplementation(ElementType.FLOAT32),
                        (port, device) -> GemmStep.run(device));
            case ASSERTION -> on(type, KernelSteps::build, KernelSteps::assertion);
            case GRAPHS -> on(type, KernelSteps::build, (port, device) -> GraphStep.run(device));
            case SWAPS -> SwapStep.run(type);
            case ENCODER -> on(type, EncoderStep::needsKernels, (port, device) -> EncoderStep.run(device));
            case TIMES -> TimesStep.run(type);
            case JNA -> ConformanceStep.run(type, "jna", mayFill);
            case FOREIGN ->
                Runtime.version().feature() >= 22
                        ? ConformanceStep.run(type, "foreign", mayFill)
                        : Outcome.skipped("This binding needs Java 22 or later.");
            case FILL -> on(type, device -> {}, (port, device) -> FillStep.run(device));
            case FAULT -> on(type, KernelSteps::build, (port, device) -> KernelSteps.fault(device, () -> mark(answer)));
        };
    }

    /** Only a refusal of the prerequisite skips a step, in the backend's own words, which say what to install. */
    private static Outcome on(String type, Consumer<Device> prerequisite, BiFunction<Accelport, Device, Outcome> step) {
        try (Accelport port = Accelport.open()) {
            Device device = port.device(type + ":0");
            try {
                prerequisite.accept(device);
            } catch (UnsupportedFeatureException | BackendUnavailableException lacking) {
                return Outcome.skipped(String.valueOf(lacking.getMessage()));
            }
            return step.apply(port, device);
        }
    }

    private static void mark(Path answer) {
        try {
            Files.createFile(answer.resolveSibling(FAULT_MARK));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
