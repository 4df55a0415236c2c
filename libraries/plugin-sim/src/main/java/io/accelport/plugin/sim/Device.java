package io.accelport.plugin.sim;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** One simulated device, guarded by its driver's lock. */
final class Device {
    final int ordinal;
    final Map<Long, Stream> streams = new LinkedHashMap<>();
    final Set<Integer> reachablePeers = new HashSet<>();
    long held;

    /** An illegal access has happened, though no wait may have noticed yet. */
    boolean faulted;

    boolean lost;

    Device(int ordinal, boolean paused) {
        this.ordinal = ordinal;
        streams.put(Simulator.DEFAULT_STREAM, new Stream(paused));
    }

    Stream stream(long handle) {
        Stream stream = streams.get(handle);
        if (stream == null) {
            throw new Misuse("the device has no stream " + handle);
        }
        return stream;
    }
}
