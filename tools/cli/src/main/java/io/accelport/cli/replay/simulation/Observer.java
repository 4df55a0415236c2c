package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.CachingAllocator;

/** Looks at the allocator while a replay runs. */
public interface Observer {
    Observer NONE = new Observer() {};

    default void started(CachingAllocator allocator) {}

    /** Also called for the event that ran out of memory. */
    default void afterEvent(CachingAllocator allocator) {}

    default void finished(CachingAllocator allocator) {}
}
