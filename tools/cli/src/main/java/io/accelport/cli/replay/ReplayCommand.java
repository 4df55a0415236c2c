package io.accelport.cli.replay;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.SnapshotReader;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.RecordedReplay;
import io.accelport.cli.replay.simulation.Replay;
import io.accelport.cli.replay.simulation.RuleDetection;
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
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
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
            "It explains a snapshot's out-of-memory, if there is one.",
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
            description = "The snapshot's device to replay. Default: one that ran out of memory, or else the busiest.")
    private @Nullable Integer device;

    @Option(
            names = "--rules",
            paramLabel = "VENDOR",
            converter = Quantities.Rules.class,
            description =
                    "Whose allocator to imitate: cuda, npu or npu-unaligned. Default: the one that wrote the snapshot, or else cuda.")
    private @Nullable VendorRules rules;

    @Option(
            names = "--without-failed-requests",
            description = "Leave the requests that failed in the recording out of a what-if.")
    private boolean withoutFailures;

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
            return recording == null ? tryOut(workload, null) : explain(recording, workload);
        }
    }

    private int explain(Recording read, Workload workload) {
        Recording recording = rules == null ? RuleDetection.bestFit(read) : read.under(rules);
        boolean asksWhatIf = whatIf.isAsked() || compare;
        if (asksWhatIf && !recording.hasHistory() && recording.failures().isEmpty()) {
            throw new BadInputException(Text.oneLine(file.toString()) + ": device " + recording.device()
                    + " has no allocation history, which a what-if needs. With no option, replay shows its state.\n"
                    + SnapshotReader.HOW_TO_RECORD);
        }
        recording.source().remarks().forEach(terminal::note);
        if (recording.contradictions() > 0) {
            terminal.note("the history contradicts itself or the final state in "
                    + Text.count(recording.contradictions()) + " places; was the file edited, or recording paused?");
        }
        Diagnosis diagnosis = new Diagnosis(recording);
        if (!json.wanted()) {
            diagnosis.printHeadline(terminal);
        }
        if (asksWhatIf) {
            recording.addWhatIfTo(workload, withoutFailures ? List.of() : recording.failures());
            whatIf.remarkOnRecordedSettings(recording, terminal);
            return tryOut(workload, diagnosis);
        }
        Replay replay = new RecordedReplay(Text.oneLine(file.toString()), recording);
        return recording.hasHistory()
                ? finish(run(recording.settingsText(), replay), diagnosis)
                : finish(new StateSummary(file, diagnosis), replay);
    }

    private int tryOut(Workload workload, @Nullable Diagnosis diagnosis) {
        OptionalLong recordedSize = diagnosis == null ? OptionalLong.empty() : diagnosis.capacity();
        long capacity = whatIf.capacity(recordedSize);
        VendorRules vendor =
                diagnosis != null ? diagnosis.recording().rules() : Objects.requireNonNullElse(rules, VendorRules.CUDA);
        BiFunction<String, Long, RunResult> runner =
                (settings, size) -> run(settings, whatIf.replay(workload, settings, size, vendor));
        boolean noLarger = recordedSize.isPresent() ? capacity <= recordedSize.getAsLong() : !whatIf.namesCapacity();
        RunResult recordedFailure = diagnosis != null && diagnosis.ranOut() && !withoutFailures && noLarger
                ? runner.apply(diagnosis.recording().settingsText(), capacity)
                : null;
        if (!compare) {
            if (recordedFailure != null && recordedFailure.fits()) {
                terminal.warn(
                        "the recorded settings fit in a what-if, so part of what made them run out is not in the history");
            }
            return finish(runner.apply(whatIf.settings(), capacity), diagnosis);
        }
        List<RunResult> runs = Comparison.candidates(whatIf.settings(), whatIf.fraction()).stream()
                .map(settings -> runner.apply(settings, capacity))
                .toList();
        CapacitySearch search = new CapacitySearch(
                capacity, (settings, size) -> runner.apply(settings, size).fits());
        Evidence evidence = diagnosis == null ? null : Evidence.of(diagnosis.recording());
        return finish(new Comparison(runs, evidence, recordedFailure, search), diagnosis);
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

    private RunResult run(String settings, Replay replay) {
        String prefix = compare ? RunResult.name(settings) + ": " : "";
        try (Progress progress = terminal.progress()) {
            return new RunResult(
                    settings, replay, replay.run(Observer.NONE, status -> progress.update(prefix + status)));
        }
    }

    private int finish(StateSummary summary, Replay replay) {
        exports.write(summary, replay, terminal);
        if (json.wanted()) {
            terminal.printJson(summary.json());
        } else {
            summary.print(terminal);
        }
        return ExitStatus.SUCCESS;
    }

    private int finish(RunResult result, @Nullable Diagnosis diagnosis) {
        Summary summary = new Summary(file, diagnosis, result);
        exports.write(summary, terminal);
        if (json.wanted()) {
            terminal.printJson(summary.json());
        } else {
            summary.print(terminal);
        }
        summary.explainTrouble(terminal);
        return result.fits() ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }

    private int finish(Comparison comparison, @Nullable Diagnosis diagnosis) {
        Summary best = new Summary(file, diagnosis, comparison.best());
        exports.write(best, terminal);
        if (json.wanted()) {
            Map<String, @Nullable Object> object = best.json();
            comparison.addTo(object);
            terminal.printJson(object);
        } else {
            terminal.print(best.heading() + "\n" + best.rules() + "\n");
            comparison.print(terminal);
        }
        return comparison.anyHelps() ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }
}
