package io.accelport.examples.search;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.kernel.KernelImage;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses where the model runs. */
final class DeviceOption {
    @Option(
            names = "--device",
            paramLabel = "ID",
            description = "The device; by default an accelerator, or else the host.")
    private @Nullable String id;

    /** An OpenCL driver for the CPU is no accelerator: the host backend is faster on the same cores. */
    Device choose(Accelport port, Consumer<String> notes) {
        if (id != null) {
            return port.device(id);
        }
        List<Device> accelerators = port.devices().stream()
                .filter(device -> device.properties()
                        .kind()
                        .filter(DeviceKind.CPU::equals)
                        .isEmpty())
                .sorted(Comparator.comparingInt(device -> -device.backend().rank()))
                .toList();
        for (Device device : accelerators) {
            if (device.kernelForms().contains(KernelImage.Form.PORTABLE)) {
                return device;
            }
            notes.accept("Not using " + device + ", which cannot build portable kernels. Run with --device " + device
                    + " to see why.");
        }
        return port.device("host:0");
    }
}
