package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.file.SnapshotPickle;
import io.accelport.cli.replay.recording.Entry.Action;
import io.accelport.cli.replay.workload.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One device of a PyTorch snapshot, read under one vendor's rules: the state when its history begins, and that history. */
public final class Recording {
    private final RecordedDevice source;
    private final VendorRules rules;
    private final Opening opening;

    Recording(RecordedDevice source, VendorRules rules) {
        this.source = source;
        this.rules = rules;
        this.opening = stateBefore(0);
    }

    public Recording under(VendorRules other) {
        return other == rules ? this : new Recording(source, other);
    }

    public RecordedDevice source() {
        return source;
    }

    public int device() {
        return source.device();
    }

    public VendorRules rules() {
        return rules;
    }

    /** Those that the snapshot says were in force, or else the defaults. */
    public CacheSettings settings() {
        return source.settings();
    }

    /** The recorded settings, as one would type them; empty for the defaults. */
    public String settingsText() {
        return SnapshotPickle.typed(settings());
    }

    public List<Entry> history() {
        return source.history();
    }

    public List<RecordedSegment> opening() {
        return opening.segments();
    }

    /** In how many places the history cannot be undone. */
    public long contradictions() {
        return opening.contradictions();
    }

    /** Tells whether the size of an opening block that ends here is a guess. */
    public boolean isGuessedEnd(long address) {
        return opening.isGuessedEnd(address);
    }

    public long allocations() {
        return history().stream()
                .filter(entry -> entry.action() == Action.ALLOC)
                .count();
    }

    /** Tells whether there is anything to replay. */
    public boolean hasHistory() {
        return !history().isEmpty() && (allocations() > 0 || !opening.isEmpty());
    }

    /** This device's, oldest first. */
    public List<FailedRequest> failures() {
        return source.failures().stream()
                .filter(failure -> failure.device() == device())
                .toList();
    }

    /** How many entries of {@link #history} come before a failure. */
    public int positionOf(FailedRequest failure) {
        return (int) history().stream()
                .takeWhile(entry -> entry.index() < failure.index())
                .count();
    }

    /** The position in {@link #history} at which the most bytes were first in use. */
    public int positionOfPeak() {
        long bytes = 0;
        long most = 0;
        int peak = 0;
        for (int i = 0; i < history().size(); i++) {
            Entry entry = history().get(i);
            bytes += entry.action() == Action.ALLOC ? entry.size() : entry.action() == Action.FREE ? -entry.size() : 0;
            if (bytes > most) {
                most = bytes;
                peak = i + 1;
            }
        }
        return peak;
    }

    /** The memory after so many entries. It comes from the file alone, so it holds even if a replay goes astray. */
    public MemoryState stateAt(int position) {
        Map<Long, Optional<Object>> origins = new HashMap<>();
        // A free's stack is that of the code that let go, so a block that is older than the history has no known
        // origin.
        for (Entry entry : history().subList(position, history().size())) {
            if (entry.action() == Action.FREE) {
                origins.put(entry.address(), Optional.empty());
            }
        }
        for (Entry entry : history().subList(0, position)) {
            if (entry.action() == Action.ALLOC) {
                origins.put(entry.address(), Optional.of(source.rawEntries().get(entry.index())));
            }
        }
        Stacks stacks = new Stacks();
        return MemoryState.of(
                stateBefore(position).segments(),
                address -> origins.getOrDefault(
                                address, Optional.ofNullable(source.rawBlocks().get(address)))
                        .flatMap(stacks::siteOf));
    }

    private Opening stateBefore(int position) {
        return new Opening(
                source.segments(), history().subList(position, history().size()), settings(), rules);
    }

    /** Adds the what-if with every request that failed. */
    public void addWhatIfTo(Workload workload) {
        addWhatIfTo(workload, failures());
    }

    /**
     * Adds the what-if: on an empty device, the opening blocks in address order, then the history. A failed request is
     * made in its place and freed at once, since the recorded program went on without it.
     */
    public void addWhatIfTo(Workload workload, List<FailedRequest> failed) {
        Map<Long, Integer> slots = new HashMap<>();
        for (RecordedSegment segment : opening()) {
            for (RecordedSegment.Block block : segment.blocks()) {
                slots.put(block.address(), workload.allocate(block.requested(), segment.stream()));
            }
        }
        Deque<FailedRequest> waiting = new ArrayDeque<>(failed);
        for (Entry entry : history()) {
            while (!waiting.isEmpty() && waiting.getFirst().index() < entry.index()) {
                retry(waiting.removeFirst(), workload);
            }
            if (entry.action() == Action.ALLOC) {
                slots.put(entry.address(), workload.allocate(entry.size(), entry.stream()));
            } else if (entry.action() == Action.FREE) {
                Integer slot = slots.remove(entry.address());
                if (slot != null) {
                    workload.free(slot);
                }
            }
        }
        waiting.forEach(failure -> retry(failure, workload));
    }

    /** The recorded size has the padding in it already. */
    private void retry(FailedRequest failure, Workload workload) {
        workload.free(workload.allocate(Math.max(1, failure.bytes() - rules.padding()), failure.stream()));
    }
}
