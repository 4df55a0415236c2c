package io.accelport.cli.replay;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.SnapshotReader;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.RecordedReplay;
import io.accelport.cli.replay.simulation.Replay;
import io.accelport.cli.replay.trace.TraceReader;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.JsonOption;
import io.accelport.cli.terminal.Progress;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code accelport replay}. */
@Command(
        name = "replay",
        description = {
            "Run an allocation trace or a PyTorch snapshot through the allocator.",
            "It needs no accelerator, and ignores the environment's allocator settings. A snapshot is replayed as"
                    + " recorded, unless --settings, --capacity, --fraction, --passes or --compare asks what if."
        })
public final class ReplayCommand implements Callable<Integer> {
    private static final Path STANDARD_INPUT = Path.of("-");

    private final Terminal terminal;

    @Parameters(
            paramLabel = "FILE",
            description = "A trace or a snapshot pickle, plain or gzipped; - for standard input.")
    private Path file = STANDARD_INPUT;

    @Mixin
    private final WhatIf whatIf = new WhatIf();

    @Option(names = "--compare", description = "Try the usual settings, and say which needs least memory.")
    private boolean compare;

    @Option(
            names = "--device",
            paramLabel = "N",
            converter = Quantities.Device.class,
            description = "The snapshot's device to replay. Default: the one with the longest history.")
    private @Nullable Integer device;

    @Mixin
    private final Exports exports = new Exports();

    @Mixin
    private final JsonOption json = new JsonOption();

    public ReplayCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        whatIf.check(terminal);
        exports.check(file);
        try (Workload workload = new Workload()) {
            Recording recording = read(workload);
            if (recording != null) {
                recording.remarks().forEach(terminal::note);
                if (!whatIf.isAsked() && !compare) {
                    return finish(
                            run(recording.settingsText(), new RecordedReplay(Text.oneLine(file.toString()), recording)),
                            recording);
                }
                recording.addWhatIfTo(workload);
                whatIf.remarkOnRecordedSettings(recording, terminal);
            }
            if (!compare) {
                return finish(run(whatIf.settings(), workload), recording);
            }
            List<RunResult> runs = Comparison.candidates(whatIf.settings(), whatIf.fraction()).stream()
                    .map(settings -> run(settings, workload))
                    .toList();
            return finish(new Comparison(runs), recording);
        }
    }

    /** Returns a snapshot's recording, or else adds a trace's events to the workload. */
    private @Nullable Recording read(Workload workload) {
        try (InputStream source = file.equals(STANDARD_INPUT) ? System.in : Files.newInputStream(file);
                Progress progress = terminal.progress()) {
            Input input = Input.of(file.equals(STANDARD_INPUT) ? "standard input" : file.toString(), source);
            if (input.isPickle()) {
                return SnapshotReader.read(input, device, progress::update);
            }
            if (device != null && device != 0) {
                throw new BadInputException(
                        input.name() + " is a trace, which has one device; --device is for snapshots.");
            }
            TraceReader.read(input, workload, progress::update);
            return null;
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }

    private RunResult run(String settings, Workload workload) {
        return run(settings, whatIf.replay(workload, settings));
    }

    private RunResult run(String settings, Replay replay) {
        String prefix = compare ? RunResult.name(settings) + ": " : "";
        try (Progress progress = terminal.progress()) {
            return new RunResult(
                    settings, replay, replay.run(Observer.NONE, status -> progress.update(prefix + status)));
        }
    }

    private int finish(RunResult result, @Nullable Recording recording) {
        Summary summary = new Summary(file, recording, result);
        exports.write(summary, terminal);
        if (json.wanted()) {
            terminal.printJson(summary.json());
        } else {
            summary.print(terminal);
        }
        summary.explainTrouble(terminal);
        return result.fits() ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }

    private int finish(Comparison comparison, @Nullable Recording recording) {
        Summary best = new Summary(file, recording, comparison.best());
        exports.write(best, terminal);
        if (json.wanted()) {
            Map<String, @Nullable Object> object = best.json();
            comparison.addTo(object);
            terminal.printJson(object);
        } else {
            terminal.print(best.heading() + "\n");
            comparison.print(terminal);
        }
        return comparison.best().fits() ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }
}
