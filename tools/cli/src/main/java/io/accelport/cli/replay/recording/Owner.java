package io.accelport.cli.replay.recording;

import java.util.List;

/**
 * The stream and the pool that memory belongs to. Memory is reused only within one owner, so a replay can treat each
 * private pool of a stream, such as a CUDA graph's, as a stream of its own.
 */
record Owner(long stream, List<Long> pool) {
    static final List<Long> DEFAULT_POOL = List.of(0L, 0L);

    boolean isPrivate() {
        return !pool.equals(DEFAULT_POOL);
    }
}
