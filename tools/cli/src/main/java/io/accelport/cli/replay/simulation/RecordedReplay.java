package io.accelport.cli.replay.simulation;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.cache.RecordedLayout;
import io.accelport.cli.replay.recording.Entry;
import io.accelport.cli.replay.recording.PageRanges;
import io.accelport.cli.replay.recording.PageRanges.Range;
import io.accelport.cli.replay.recording.RecordedSegment;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.simulation.Outcome.Agreement;
import io.accelport.cli.replay.simulation.Outcome.Mismatch;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.Text;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a snapshot's history from its opening state. The recording supplies what the driver did: where segments lay
 * and when they went back. The allocator places every block itself, and is told no block's recorded address.
 */
public record RecordedReplay(String name, Recording recording) implements Replay {
    /** The recorded run fitted its device, whose size a snapshot does not give. */
    private static final long ROOMY = 4L << 40;

    private static final String WHAT_IF = "\nTo replay its requests on an empty device instead, add --passes 1.";

    private static final int ENTRIES_BETWEEN_REPORTS = 1 << 16;

    @Override
    public CacheSettings settings() {
        return recording.settings();
    }

    @Override
    public VendorRules rules() {
        return recording.rules();
    }

    @Override
    public Outcome run(Observer observer, Consumer<String> progress) {
        if (settings().strategy() != CacheSettings.Strategy.NATIVE) {
            String unknown = settings().strategy() == CacheSettings.Strategy.STITCHED
                    ? "backend:stitched, and a snapshot does not say which pages were stitched."
                    : "backend:shared, and a snapshot does not say when a block passed to another stream.";
            throw new BadInputException(name + ": it was recorded with " + unknown + WHAT_IF);
        }
        try {
            return new Run(recording).run(observer, progress);
        } catch (BadArgumentException | OutOfDeviceMemoryException e) {
            throw new BadInputException(name + ": cannot lay out the recorded memory. " + e.getMessage() + WHAT_IF, e);
        }
    }

    private static final class Run {
        private final Recording recording;
        private final Simulation simulation;
        private final CachingAllocator allocator;
        private final RecordedLayout layout;
        private final RecordedAddresses addresses = new RecordedAddresses();
        private final Map<Long, Block> byRecordedAddress = new HashMap<>();
        private final Map<Integer, Range> rangeStartingAt = new HashMap<>();
        private final Set<Integer> rangeEnds = new HashSet<>();
        private long recorded;
        private long matched;
        private @Nullable Mismatch firstMismatch;

        Run(Recording recording) {
            this.recording = recording;
            simulation = new Simulation(ROOMY, recording.settings(), recording.rules());
            simulation.device.takeAddressesFrom(addresses);
            allocator = simulation.allocator;
            layout = allocator.recordedLayout();
        }

        Outcome run(Observer observer, Consumer<String> progress) {
            layOutOpening();
            observer.started(allocator);
            List<Entry> history = recording.history();
            long start = System.nanoTime();
            int events = 0;
            for (; events < history.size() && !simulation.hasRunOut(); events++) {
                try {
                    apply(history.get(events), events);
                } catch (OutOfDeviceMemoryException e) {
                    simulation.ranOut(events, e);
                }
                observer.afterEvent(allocator);
                if ((events + 1) % ENTRIES_BETWEEN_REPORTS == 0) {
                    progress.accept(Text.count(events) + " of " + Text.count(history.size()) + " entries");
                }
            }
            simulation.endPass(events, System.nanoTime() - start);
            observer.finished(allocator);
            return simulation.outcome(history.size(), new Agreement(recorded, matched, firstMismatch));
        }

        private void layOutOpening() {
            for (Range range : PageRanges.of(recording)) {
                if (range.firstEntry() < 0) {
                    add(range);
                }
                rangeStartingAt.put(range.firstEntry(), range);
                rangeEnds.add(range.lastEntry());
            }
            for (RecordedSegment segment : recording.opening()) {
                if (segment.expandable()) {
                    layout.mapPages(segment.address(), segment.size());
                } else {
                    simulation.device.take(segment.size());
                    addresses.take(segment.address(), segment.size());
                    layout.addSegment(
                            allocator.cacheFor(segment.stream()),
                            PoolId.DEFAULT,
                            segment.address(),
                            segment.size(),
                            segment.small());
                }
                for (RecordedSegment.Block block : segment.blocks()) {
                    byRecordedAddress.put(
                            block.address(), layout.addBlock(block.address(), block.size(), block.requested()));
                }
            }
            simulation.startCountingPageMaps();
        }

        private void apply(Entry entry, int position) {
            switch (entry.action()) {
                case ALLOC -> allocate(entry, position);
                case FREE -> {
                    Block block = byRecordedAddress.remove(entry.address());
                    if (block != null) {
                        simulation.free(block);
                    }
                }
                case SEGMENT_ALLOC -> addresses.offer(entry);
                case SEGMENT_FREE -> {
                    if (layout.releaseSegment(entry.address())) {
                        addresses.release(entry.address());
                    }
                }
                case SEGMENT_MAP -> {
                    Range range = rangeStartingAt.get(position);
                    if (range != null) {
                        addIfRoom(range);
                    }
                }
                case SEGMENT_UNMAP -> {
                    layout.unmapPages(entry.address(), entry.size());
                    if (rangeEnds.contains(position)) {
                        // Only emptying the cache gives up a range. It does early what the next entries would have
                        // done.
                        allocator.emptyCache();
                    }
                }
            }
        }

        private void allocate(Entry entry, int position) {
            recorded++;
            Block block = simulation.allocate(allocator.cacheFor(entry.stream()), entry.size());
            addresses.offer(null);
            byRecordedAddress.put(entry.address(), block);
            if (block.address() == entry.address()) {
                matched++;
            } else if (firstMismatch == null) {
                firstMismatch = new Mismatch(
                        entry.index(),
                        entry.size(),
                        entry.address(),
                        block.address(),
                        MismatchCause.of(recording, position, block.address()));
            }
        }

        private void addIfRoom(Range range) {
            try {
                add(range);
            } catch (BadArgumentException stillTaken) {
                // The replay has parted from the recording. The allocator reserves a range itself, and mismatches show.
            }
        }

        private void add(Range range) {
            layout.addRange(
                    allocator.cacheFor(range.stream()), PoolId.DEFAULT, range.address(), range.size(), range.small());
        }
    }
}
