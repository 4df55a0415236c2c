package io.accelport.conformance.programs;

import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import java.util.HashMap;
import java.util.Map;

/** A driver's stream, which a pool may hand out many times, and a vector clock of the work that it is ordered after. */
final class Track {
    private final Map<Track, Integer> clock = new HashMap<>();

    /** Null while the stream is in its pool, when {@link #end} stands for it. */
    DeviceStream stream;

    DeviceEvent end;
    int checkouts;

    /** One use of a buffer. */
    record Use(Track track, int time) {}

    Use tick() {
        return new Use(this, clock.merge(this, 1, Integer::sum));
    }

    Map<Track, Integer> now() {
        return Map.copyOf(clock);
    }

    void learn(Map<Track, Integer> other) {
        other.forEach((track, time) -> clock.merge(track, time, Math::max));
    }

    /** Adds a wait only where nothing orders the two yet. */
    void comeAfter(Use use) {
        if (clock.getOrDefault(use.track, 0) < use.time) {
            if (use.track.stream == null) {
                stream.waitFor(use.track.end);
            } else {
                stream.waitFor(use.track.stream);
            }
            learn(use.track.clock);
        }
    }
}
