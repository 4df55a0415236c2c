package io.accelport.cli.replay.simulation;

import io.accelport.cli.replay.recording.Entry;
import io.accelport.cli.replay.recording.Entry.Action;
import io.accelport.cli.replay.recording.Recording;
import java.util.EnumSet;
import java.util.Set;

/** Says what most likely made a replay part from its recording, from what surrounds the first mismatch. */
final class MismatchCause {
    private MismatchCause() {}

    /** @param position that of the allocation in the history */
    static String of(Recording recording, int position, long replayedAddress) {
        if (recording.contradictions() > 0) {
            return "the history has gaps, because the file was edited or recording was paused";
        }
        if (!recording.source().possibleRules().contains(recording.rules())) {
            return "the sizes of the file's blocks do not fit the rules '"
                    + recording.rules().label() + "'; leave out --rules";
        }
        Set<Action> forThisRequest = EnumSet.noneOf(Action.class);
        for (int i = position - 1; i >= 0 && recording.history().get(i).action() != Action.ALLOC; i--) {
            forThisRequest.add(recording.history().get(i).action());
        }
        Entry entry = recording.history().get(position);
        if (recording.isGuessedEnd(replayedAddress) || recording.isGuessedEnd(entry.address())) {
            return "a block that is older than the history had an unsplit remainder, which a snapshot does not record";
        }
        boolean grew = forThisRequest.contains(Action.SEGMENT_ALLOC) || forThisRequest.contains(Action.SEGMENT_MAP);
        if (grew && (forThisRequest.contains(Action.SEGMENT_FREE) || forThisRequest.contains(Action.SEGMENT_UNMAP))) {
            return "the device was full, so the request waited for other streams and passed over a block that the wait freed";
        }
        if (recording.settings().expandableSegments()) {
            return "the extent or the page size of an expandable segment, which a snapshot does not record";
        }
        return grew
                ? "a setting that the file does not state, such as max_split_size_mb, or a private pool that it does not name"
                : "a rounding setting that the file does not state or that changed, or an allocator with other rules";
    }
}
