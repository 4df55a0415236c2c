package io.accelport.benchmarks.memory;

import io.accelport.allocator.internal.settings.AllocatorSettings;
import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.report.Grid;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.WorkloadReplay;
import io.accelport.cli.replay.workload.Event;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The stitched allocator's peak reserved bytes over its peak requested bytes, which no machine changes. */
public final class StitchedMemory {
    private static final long CAPACITY = 80L << 30;
    private static final int PASSES = 4;
    private static final double MOST_WASTE = 1.03;
    private static final long SLACK_BYTES = 8 << 20;

    private StitchedMemory() {}

    public static String table(Bench bench, @Nullable Path snapshots) {
        List<Path> files = new ArrayList<>(bench.traces());
        if (snapshots != null) {
            files.addAll(Bench.filesIn(snapshots, ".pickle"));
        }
        Grid grid = new Grid(
                "lrrrrrrl",
                "Reserved over requested, " + PASSES + " passes",
                "Streams",
                "Default",
                "Expandable",
                "Stitched",
                "Target",
                "Maps in the last",
                "");
        StringBuilder skipped = new StringBuilder();
        for (Path file : files) {
            try (Workload workload = Workloads.read(file)) {
                addRow(grid, Bench.nameOf(file), workload);
            } catch (BadInputException e) {
                skipped.append("Skipped ")
                        .append(String.valueOf(e.getMessage())
                                .lines()
                                .findFirst()
                                .orElse(""))
                        .append('\n');
            }
        }
        return grid.text() + skipped;
    }

    private static void addRow(Grid grid, String name, Workload workload) {
        Outcome plain = replay(workload, "");
        Outcome expandable = replay(workload, "expandable_segments:True");
        Outcome stitched = replay(workload, "backend:stitched");
        if (stitched.shortage() != null || stitched.peakRequested() == 0) {
            grid.add(name, "", "", "", "", "", "", "is empty, or does not fit 80 GiB");
            return;
        }
        double requested = (double) stitched.peakRequested();
        double allowed =
                workload.streamCount() > 1 ? (double) expandable.peakReserved() : MOST_WASTE * requested + SLACK_BYTES;
        long maps = stitched.pageMaps().get(PASSES - 1);
        boolean empties = emptiesCache(workload);
        grid.add(
                name,
                Integer.toString(workload.streamCount()),
                ratio(plain.peakReserved() / requested),
                ratio(expandable.peakReserved() / requested),
                ratio(stitched.peakReserved() / requested),
                "<= " + ratio(allowed / requested),
                (empties ? "(empties the cache) " : "") + maps,
                stitched.peakReserved() <= allowed && (maps == 0 || empties) ? "met" : "MISSED");
    }

    private static Outcome replay(Workload workload, String settings) {
        return new WorkloadReplay(
                        workload, AllocatorSettings.of("code", settings).cacheSettings(), CAPACITY, PASSES)
                .run(Observer.NONE, progress -> {});
    }

    private static boolean emptiesCache(Workload workload) {
        for (int chunk = 0; chunk < workload.chunkCount(); chunk++) {
            long[] words = workload.chunk(chunk);
            for (int i = 0; i < words.length; i += Event.kind(words[i]) == Event.ALLOCATE ? 2 : 1) {
                if (Event.kind(words[i]) == Event.EMPTY_CACHE) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String ratio(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }
}
