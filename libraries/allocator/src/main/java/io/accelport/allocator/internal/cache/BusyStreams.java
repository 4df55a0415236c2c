package io.accelport.allocator.internal.cache;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The streams that have events in their {@link EventQueue}, and beside them the handle of each one's oldest. */
final class BusyStreams {
    private final MemoryDriver driver;
    private @Nullable StreamCache[] streams = new StreamCache[4];
    private long[] oldestHandles = new long[4];
    private int size;

    BusyStreams(MemoryDriver driver) {
        this.driver = driver;
    }

    int size() {
        return size;
    }

    StreamCache get(int index) {
        return Objects.requireNonNull(streams[index]);
    }

    long[] oldestHandles() {
        return oldestHandles;
    }

    List<StreamCache> toList() {
        return Arrays.stream(streams, 0, size).map(Objects::requireNonNull).toList();
    }

    /** Takes in a stream that has just got its first event. */
    void add(StreamCache stream) {
        if (size == streams.length) {
            streams = Arrays.copyOf(streams, 2 * size);
            oldestHandles = Arrays.copyOf(oldestHandles, 2 * size);
        }
        put(size++, stream);
    }

    /** Notes that a member has lost its oldest events. If it has none left, the last member takes its place. */
    void update(StreamCache stream) {
        if (stream.events.size() > 0) {
            oldestHandles[stream.busyIndex] = driver.handleOf(stream.events.event(0));
        } else {
            put(stream.busyIndex, get(--size));
            streams[size] = null;
        }
    }

    private void put(int index, StreamCache stream) {
        stream.busyIndex = index;
        streams[index] = stream;
        oldestHandles[index] = driver.handleOf(stream.events.event(0));
    }
}
