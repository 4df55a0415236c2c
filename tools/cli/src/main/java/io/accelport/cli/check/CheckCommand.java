package io.accelport.cli.check;

import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.JsonOption;
import io.accelport.cli.terminal.Progress;
import io.accelport.cli.terminal.Terminal;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.AccelportException;
import io.accelport.spi.DeviceId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Discovers backends, says why any is unusable, and runs a verified workload on each device. */
@Command(name = "check", description = "List the backends, and run a verified workload on each device.")
public final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(names = "--plugins", paramLabel = "DIR", description = "Also load the plugin jars in this folder.")
    private List<Path> pluginFolders = new ArrayList<>();

    @Option(names = "--device", paramLabel = "ID", description = "Test only this device, such as host:0.")
    private @Nullable String deviceId;

    @Mixin
    private JsonOption json = new JsonOption();

    public CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        DeviceId only = deviceId == null ? null : DeviceId.parse(deviceId);
        CheckReport report;
        try (Accelport port = Accelport.open(options -> pluginFolders.forEach(options::pluginFolder))) {
            report = check(port, only);
        }
        if (json.wanted()) {
            terminal.printJson(report.toJson());
        } else {
            report.print(terminal);
        }
        if (report.error() != null) {
            terminal.error(report.error());
        }
        return report.passed() ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }

    private CheckReport check(Accelport port, @Nullable DeviceId only) {
        List<Device> devices;
        try {
            devices = only == null ? port.devices() : List.of(port.device(only.type(), only.ordinal()));
        } catch (AccelportException unusable) {
            return new CheckReport(port.backends(), List.of(), unusable.getMessage());
        }
        List<DeviceResult> results = new ArrayList<>();
        try (Progress progress = terminal.progress()) {
            for (Device device : devices) {
                progress.update("testing " + device);
                results.add(DeviceResult.test(device));
            }
        }
        return new CheckReport(port.backends(), results, null);
    }
}
