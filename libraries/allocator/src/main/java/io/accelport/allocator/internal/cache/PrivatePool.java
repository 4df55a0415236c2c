package io.accelport.allocator.internal.cache;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.SegmentSource;
import org.jspecify.annotations.Nullable;

/** The owner of segments that ordinary requests do not share. It changes only under the device's lock. */
final class PrivatePool {
    final PoolId id;
    final @Nullable SegmentSource source;
    int uses;
    volatile boolean splits = true;
    boolean lendsWhenOutOfMemory;

    PrivatePool(PoolId id, @Nullable SegmentSource source) {
        this.id = id;
        this.source = source;
    }
}
