package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.cli.replay.recording.Entry;
import io.accelport.cli.replay.recording.RecordedSegment;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.terminal.Text;

/** What a comparison of a snapshot rests on. Blocks older than the history start packed, whatever the settings. */
record Evidence(long allocations, double allocatedBytes, long olderBlocks, long olderReserved) {
    private static final int ENOUGH_ALLOCATIONS = 100;
    private static final double ENOUGH_SHARE_OF_BYTES = 0.1;

    static Evidence of(Recording recording) {
        return new Evidence(
                recording.allocations(),
                recording.history().stream()
                        .filter(entry -> entry.action() == Entry.Action.ALLOC)
                        .mapToDouble(Entry::size)
                        .sum(),
                recording.opening().stream()
                        .mapToLong(segment -> segment.blocks().size())
                        .sum(),
                recording.opening().stream().mapToLong(RecordedSegment::size).sum());
    }

    boolean isEnough() {
        return allocations >= Math.max(1, Math.min(ENOUGH_ALLOCATIONS, olderBlocks))
                && allocatedBytes >= ENOUGH_SHARE_OF_BYTES * (double) olderReserved;
    }

    String basis() {
        return "This rests on " + count(allocations, "allocation") + " in the history"
                + (olderBlocks == 0
                        ? ""
                        : ", after " + count(olderBlocks, "older block") + " that every run packs tightly")
                + ".";
    }

    String caveat() {
        return "The comparison cannot judge these settings, because the history has too few allocations: "
                + (allocations == 0
                        ? "none"
                        : Text.count(allocations) + " of " + format((long) allocatedBytes) + " in all")
                + ", while " + format(olderReserved)
                + " was reserved before it began. Start recording earlier, or raise"
                + " max_entries.";
    }

    private static String count(long number, String noun) {
        return Text.count(number) + " " + noun + (number == 1 ? "" : "s");
    }
}
