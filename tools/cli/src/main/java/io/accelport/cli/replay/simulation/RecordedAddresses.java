package io.accelport.cli.replay.simulation;

import io.accelport.cli.replay.recording.Entry;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Answers the allocator with the address that the real driver gave. Once a replay has parted from its recording, that
 * may be the wrong size or still taken; the answer is then an address above any recorded one, which matches nothing.
 */
final class RecordedAddresses implements LongUnaryOperator {
    private final NavigableMap<Long, Long> takenUpTo = new TreeMap<>();
    private long unrecorded = 1L << 62;
    private @Nullable Entry offer;

    void offer(@Nullable Entry segmentAlloc) {
        offer = segmentAlloc;
    }

    void take(long address, long size) {
        takenUpTo.put(address, address + size);
    }

    void release(long address) {
        takenUpTo.remove(address);
    }

    private boolean isFree(long address, long size) {
        Map.Entry<Long, Long> below = takenUpTo.lowerEntry(address + size);
        return below == null || below.getValue() <= address;
    }

    @Override
    public long applyAsLong(long bytes) {
        if (offer != null && offer.size() == bytes && isFree(offer.address(), bytes)) {
            take(offer.address(), bytes);
            return offer.address();
        }
        unrecorded += bytes;
        return unrecorded - bytes;
    }
}
