package io.accelport.registry.internal.validation;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/**
 * What a driver has handed out and said. Backends that pass one set of handles along share one, so it holds nothing of
 * a plugin. It may start after some handles were made, and so takes nothing amiss that it has not seen.
 */
public final class HandleTable {
    private final Map<String, ConcurrentNavigableMap<Long, Long>> spaces = new ConcurrentSkipListMap<>();
    private final Map<String, Object> facts = new ConcurrentSkipListMap<>();

    /**
     * Notes a live range, unless it overlaps another. Of two threads that race, the later sees the earlier.
     *
     * @return the start and the size of that other range
     */
    Optional<Map.Entry<Long, Long>> take(String space, long start, long size) {
        ConcurrentNavigableMap<Long, Long> ranges = ranges(space);
        Long sameStart = ranges.putIfAbsent(start, size);
        if (sameStart != null) {
            return Optional.of(Map.entry(start, sameStart));
        }
        Optional<Map.Entry<Long, Long>> clash = Stream.of(ranges.lowerEntry(start), ranges.higherEntry(start))
                .filter(other -> other != null
                        && (Long.compareUnsigned(start - other.getKey(), other.getValue()) < 0
                                || Long.compareUnsigned(other.getKey() - start, size) < 0))
                .findFirst();
        clash.ifPresent(other -> ranges.remove(start));
        return clash;
    }

    /** To be called before the driver gets the range back, since it may hand it out again at once. */
    void giveBack(String space, long start) {
        ranges(space).remove(start);
    }

    /** Notes whether a stream is capturing a graph. */
    void setCapturing(int device, long stream, boolean capturing) {
        if (capturing) {
            ranges("capturing " + device).put(stream, 1L);
        } else {
            ranges("capturing " + device).remove(stream);
        }
    }

    boolean isCapturing(int device, long stream) {
        return ranges("capturing " + device).containsKey(stream);
    }

    /** Returns the first value that was given for the name. */
    Object first(String name, Object value) {
        Object earlier = facts.putIfAbsent(name, value);
        return earlier == null ? value : earlier;
    }

    private ConcurrentNavigableMap<Long, Long> ranges(String space) {
        return spaces.computeIfAbsent(space, name -> new ConcurrentSkipListMap<>());
    }
}
