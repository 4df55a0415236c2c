package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.recording.VendorRules;
import java.util.function.Consumer;

/** Work that runs on a fresh allocator each time, and always with the same result. */
public interface Replay {
    CacheSettings settings();

    VendorRules rules();

    /** Stops at the first request that does not fit. */
    Outcome run(Observer observer, Consumer<String> progress);
}
