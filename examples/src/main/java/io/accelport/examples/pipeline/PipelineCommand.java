package io.accelport.examples.pipeline;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Inverts every byte of a file on a device. */
@Command(name = "pipeline", description = "Invert every byte of a file on a device, overlapping copies and kernels.")
public final class PipelineCommand implements Callable<Integer> {
    @Option(names = "--device", paramLabel = "ID", description = "The device; the best one by default.")
    private @Nullable String deviceId;

    @Parameters(index = "0", paramLabel = "IN")
    private Path input = Path.of("");

    @Parameters(index = "1", paramLabel = "OUT")
    private Path output = Path.of("");

    @Override
    public Integer call() throws IOException {
        if (Files.isDirectory(input)) {
            throw new BadArgumentException(input + " is a folder.");
        }
        if (Files.isRegularFile(output) && Files.isSameFile(input, output)) {
            throw new BadArgumentException("IN and OUT are the same file, which writing would destroy.");
        }
        try (Accelport port = Accelport.open()) {
            Device device = deviceId == null ? port.preferredDevice() : port.device(deviceId);
            InvertKernel invert = InvertKernel.forDevice(device);
            // OUT is opened last, so that no other mistake costs its contents.
            try (KernelModule module = device.loadModule(invert.image());
                    Pipeline pipeline = new Pipeline(module.kernel(invert.name()), invert.shape());
                    FileChannel in = FileChannel.open(input);
                    FileChannel out = FileChannel.open(output, CREATE, TRUNCATE_EXISTING, WRITE)) {
                System.err.println("Inverted " + ByteSizes.format(pipeline.run(in, out)) + " on " + device + ".");
            }
        }
        return 0;
    }
}
