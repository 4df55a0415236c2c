package io.accelport.conformance.programs;

import io.accelport.runtime.DeviceBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A buffer, the bytes that it would hold if every step ran at once, and the uses that later ones must follow. */
final class Modelled {
    final DeviceBuffer buffer;
    final byte[] bytes;
    private final Track home;
    private final int homeCheckout;

    /** For each user, what the buffer's own stream was ordered after at that user's first use. */
    private final Map<Track, Map<Track, Integer>> promised = new HashMap<>();

    private final List<Track.Use> readsSinceWrite = new ArrayList<>();
    private Track.Use lastWrite;

    Modelled(Track home, int size) {
        this.home = home;
        this.homeCheckout = home.checkouts;
        this.buffer = home.stream.allocate(size);
        this.bytes = new byte[size];
    }

    /** Orders the track's next work after the uses that it conflicts with, relying on the waits that the runtime adds. */
    void use(Track track, boolean writes) {
        if (!promised.containsKey(track) || track.stream.device() != buffer.device()) {
            // Once its stream has gone to another user, that stream's work is no longer the buffer's own.
            promised.put(track, home.checkouts == homeCheckout ? home.now() : Map.of());
        }
        if (lastWrite != null) {
            order(track, lastWrite);
        }
        if (writes) {
            readsSinceWrite.forEach(read -> order(track, read));
            readsSinceWrite.clear();
            lastWrite = track.tick();
        } else {
            readsSinceWrite.add(track.tick());
        }
    }

    /** The runtime's own wait covers the work on this buffer, and says nothing about the work on others. */
    private void order(Track track, Track.Use earlier) {
        if (promised.get(track).getOrDefault(earlier.track(), 0) < earlier.time()) {
            track.comeAfter(earlier);
        }
    }
}
