package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.file.SnapshotPickle;
import io.accelport.cli.replay.workload.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One device of a PyTorch snapshot: the state when its history begins, and that history.
 *
 * @param settings those that the snapshot says were in force, or else the defaults
 * @param remarks what the user should know about how the snapshot was read
 */
public record Recording(
        int device, CacheSettings settings, List<RecordedSegment> opening, List<Entry> history, List<String> remarks) {

    /** The recorded settings, as one would type them; empty for the defaults. */
    public String settingsText() {
        return SnapshotPickle.typed(settings);
    }

    /** Adds the what-if: on an empty device, the opening blocks in address order, then the history. */
    public void addWhatIfTo(Workload workload) {
        Map<Long, Integer> slots = new HashMap<>();
        for (RecordedSegment segment : opening) {
            for (RecordedSegment.Block block : segment.blocks()) {
                slots.put(block.address(), workload.allocate(block.requested(), segment.stream()));
            }
        }
        for (Entry entry : history) {
            if (entry.action() == Entry.Action.ALLOC) {
                slots.put(entry.address(), workload.allocate(entry.size(), entry.stream()));
            } else if (entry.action() == Entry.Action.FREE) {
                Integer slot = slots.remove(entry.address());
                if (slot != null) {
                    workload.free(slot);
                }
            }
        }
    }
}
