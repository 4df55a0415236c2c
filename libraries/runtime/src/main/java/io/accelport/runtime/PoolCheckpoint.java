package io.accelport.runtime;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.Checkpoint;

/** Which blocks of a {@link MemoryPool} were live at one instant. Immutable, and it may be restored many times. */
public final class PoolCheckpoint {
    private final Checkpoint state;

    PoolCheckpoint(Checkpoint state) {
        this.state = state;
    }

    /** Returns the pool that it was taken of. */
    public PoolId pool() {
        return state.pool();
    }

    Checkpoint state() {
        return state;
    }
}
