package io.accelport.conformance.programs;

import io.accelport.runtime.DeviceBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A buffer, the bytes that it would hold if every step ran at once, and the uses that later ones must follow. */
final class Modelled {
    final DeviceBuffer buffer;
    final byte[] bytes;
    private final Track home;
    private final Set<Track> users = new HashSet<>();
    private final List<Track.Use> readsSinceWrite = new ArrayList<>();
    private Track.Use lastWrite;

    Modelled(Track home, int size) {
        this.home = home;
        this.buffer = home.stream.allocate(size);
        this.bytes = new byte[size];
    }

    /** Orders the track's next work after the uses that it conflicts with, relying on the waits that the runtime adds. */
    void use(Track track, boolean writes) {
        if (users.add(track) || track.stream.device() != buffer.device()) {
            track.learn(home.now());
        }
        if (lastWrite != null) {
            track.comeAfter(lastWrite);
        }
        if (writes) {
            readsSinceWrite.forEach(track::comeAfter);
            readsSinceWrite.clear();
            lastWrite = track.tick();
        } else {
            readsSinceWrite.add(track.tick());
        }
    }
}
