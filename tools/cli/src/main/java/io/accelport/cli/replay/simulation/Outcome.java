package io.accelport.cli.replay.simulation;

import io.accelport.allocator.MemoryStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replay found, over all its passes.
 *
 * @param pageMaps a count for each pass that began
 * @param nanosPerEvent the median over the later half of the passes
 * @param agreement present only for a snapshot replayed as recorded
 */
public record Outcome(
        MemoryStats stats,
        long addressHash,
        long eventsPerPass,
        List<Long> pageMaps,
        double nanosPerEvent,
        @Nullable Shortage shortage,
        @Nullable Agreement agreement) {

    /** The request that did not fit: its event, from 0 within its pass, and that pass, from 1. */
    public record Shortage(long event, int pass, String message) {}

    /** How many allocations got the address that they had in the recording. */
    public record Agreement(
            long recorded, long matched, @Nullable Mismatch first) {}

    /** An allocation that got another address, and its position in the snapshot's history. */
    public record Mismatch(int entry, long bytes, long recordedAddress, long replayedAddress, String likelyCause) {}

    public long peakReserved() {
        return stats.reservedBytes().peak();
    }

    public long peakRequested() {
        return stats.requestedBytes().peak();
    }
}
