package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.CacheSettings;
import java.util.function.Consumer;

/** Work that runs on a fresh allocator each time, and always with the same result. */
public interface Replay {
    CacheSettings settings();

    /** Stops at the first request that does not fit. */
    Outcome run(Observer observer, Consumer<String> progress);
}
