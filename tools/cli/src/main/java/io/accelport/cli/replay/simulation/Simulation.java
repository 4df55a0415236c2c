package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.Block;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.cache.StreamCache;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.simulation.Outcome.Agreement;
import io.accelport.cli.replay.simulation.Outcome.Shortage;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run: an allocator on its own device, and the measurements that the allocator does not keep itself. */
final class Simulation {
    private static final long HASH_START = 0xcbf29ce484222325L;
    private static final long HASH_PRIME = 0x100000001b3L;

    final ReplayDevice device;
    final CachingAllocator allocator;

    private final int alignment;
    private final List<Long> pageMaps = new ArrayList<>();
    private final List<Double> nanosPerEvent = new ArrayList<>();
    private long hash = HASH_START;
    private long earlierPageMaps;
    private @Nullable Shortage shortage;

    Simulation(long capacity, CacheSettings settings, VendorRules rules) {
        device = new ReplayDevice(capacity, rules.padding());
        allocator = new CachingAllocator(device, settings);
        allocator.pollEveryStream();
        boolean expands = settings.expandableSegments() && settings.strategy() == CacheSettings.Strategy.NATIVE;
        alignment = expands ? rules.alignment() : 0;
    }

    StreamCache addStream(long stream) {
        StreamCache cache = allocator.cacheFor(stream);
        cache.follow(device.progressOf(device.addStream(stream)));
        return cache;
    }

    Block allocate(StreamCache stream, long bytes) {
        Block found = allocator.allocate(stream, bytes);
        Block block = alignment > 0 && found.size() >= VendorRules.ALIGNED_FROM
                ? allocator.recordedLayout().align(found, alignment, () -> free(found))
                : found;
        hash = (hash ^ block.address()) * HASH_PRIME;
        hash ^= hash >>> Integer.SIZE;
        return block;
    }

    /** A replay frees each block once, so the block's own ticket is the right one. */
    void free(Block block) {
        allocator.free(block, block.ticket());
    }

    void ranOut(long event, OutOfDeviceMemoryException failure) {
        shortage = new Shortage(event, pageMaps.size() + 1, String.valueOf(failure.getMessage()));
    }

    boolean hasRunOut() {
        return shortage != null;
    }

    void startCountingPageMaps() {
        earlierPageMaps = device.pageMaps();
    }

    void endPass(long events, long nanos) {
        pageMaps.add(device.pageMaps() - earlierPageMaps);
        startCountingPageMaps();
        nanosPerEvent.add((double) nanos / Math.max(1, events));
    }

    Outcome outcome(long eventsPerPass, @Nullable Agreement agreement) {
        double median = medianOfLaterHalf(nanosPerEvent);
        return new Outcome(allocator.stats(), hash, eventsPerPass, List.copyOf(pageMaps), median, shortage, agreement);
    }

    /** The earlier passes warm up the cache and the JIT compiler. */
    static double medianOfLaterHalf(List<Double> values) {
        List<Double> later = values.subList(values.size() / 2, values.size()).stream()
                .sorted()
                .toList();
        return (later.get((later.size() - 1) / 2) + later.get(later.size() / 2)) / 2;
    }
}
