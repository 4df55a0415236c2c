package io.accelport.allocator.internal.cache;

/** Which requests a pool serves. */
enum PoolKind {
    SMALL,
    LARGE,
    /** Those of every size; its pages count as large in the statistics. */
    STITCHED;

    static PoolKind of(boolean isSmall) {
        return isSmall ? SMALL : LARGE;
    }
}
