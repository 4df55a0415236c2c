package io.accelport.cli.replay;

import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.file.SnapshotPickle;
import io.accelport.allocator.internal.file.WholeFile;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.Replay;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Progress;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The files that a replay can write. Each comes from a run of its own, so that watching does not slow the timed one. */
final class Exports {
    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            description = "Write one offline page with memory over time and maps of the segments.")
    private @Nullable Path report;

    @Option(
            names = "--snapshot",
            paramLabel = "FILE.pickle",
            description = "Write the final state and its history, for PyTorch's snapshot viewer.")
    private @Nullable Path snapshot;

    @Option(
            names = "--history",
            paramLabel = "N",
            converter = Quantities.Entries.class,
            description = "Keep the latest N history entries in that snapshot. Default: 1,000,000.")
    private int history = 1_000_000;

    /** Refuses before the work what would fail after it, or destroy the input. */
    void check(Path input) {
        List<Path> taken = new ArrayList<>(List.of(input));
        for (Path output : new @Nullable Path[] {report, snapshot}) {
            if (output != null) {
                check(output, taken);
                taken.add(output);
            }
        }
    }

    void write(Summary summary, Terminal terminal) {
        Replay replay = summary.result().replay();
        if (report != null) {
            ReportObserver observer = new ReportObserver(summary);
            watch(replay, observer, "report", terminal);
            write(report, observer.page()::writeTo, terminal);
        }
        writeSnapshot(replay, terminal);
    }

    void write(StateSummary summary, Replay replay, Terminal terminal) {
        if (report != null) {
            write(report, summary.page()::writeTo, terminal);
        }
        writeSnapshot(replay, terminal);
    }

    private void writeSnapshot(Replay replay, Terminal terminal) {
        if (snapshot != null) {
            Recorder recorder = new Recorder();
            watch(replay, recorder, "snapshot", terminal);
            write(snapshot, new SnapshotPickle(recorder.taken, replay.settings())::writeTo, terminal);
            if (recorder.taken.get(0).history().size() == history) {
                terminal.note("its history holds only the latest " + Text.count(history) + " entries; see --history");
            }
        }
    }

    private final class Recorder implements Observer {
        final List<MemorySnapshot> taken = new ArrayList<>();

        @Override
        public void started(CachingAllocator allocator) {
            allocator
                    .journal()
                    .start(HistoryOptions.DEFAULTS.withMaxEntries(history).withStacks(HistoryOptions.Stacks.NONE));
        }

        @Override
        public void finished(CachingAllocator allocator) {
            taken.add(allocator.snapshot());
        }
    }

    private static void watch(Replay replay, Observer observer, String purpose, Terminal terminal) {
        try (Progress progress = terminal.progress()) {
            replay.run(observer, status -> progress.update(purpose + ": " + status));
        }
    }

    private static void write(Path file, WholeFile.Content content, Terminal terminal) {
        try {
            WholeFile.write(file, content);
        } catch (IOException e) {
            throw BadInputException.cannot("write", file, e);
        }
        terminal.note("wrote " + Text.oneLine(file.toString()));
    }

    private static void check(Path output, List<Path> taken) {
        Path folder = output.toAbsolutePath().getParent();
        String refusal = "cannot write " + Text.oneLine(output.toString()) + ": ";
        if (folder == null || Files.isDirectory(output)) {
            throw new BadInputException(refusal + "it is a folder; name a file in it");
        }
        if (!Files.isDirectory(folder)) {
            throw new BadInputException(refusal + "its folder does not exist");
        }
        if (taken.stream().anyMatch(other -> isSameFile(output, other))) {
            throw new BadInputException(refusal + "this command already reads or writes that file");
        }
    }

    private static boolean isSameFile(Path first, Path second) {
        try {
            return Files.isSameFile(first, second);
        } catch (IOException oneIsMissing) {
            return first.toAbsolutePath()
                    .normalize()
                    .equals(second.toAbsolutePath().normalize());
        }
    }
}
