package io.accelport.allocator.internal.settings;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The keys that every backend has, in the order in which they are read and shown. */
enum CommonKey {
    BACKEND(false),
    // Before the two sizes that it bounds.
    LARGE_SEGMENT_SIZE_MB(false),
    MAX_SPLIT_SIZE_MB(true),
    MAX_NON_SPLIT_ROUNDING_MB(true),
    ROUNDUP_POWER2_DIVISIONS(true),
    GARBAGE_COLLECTION_THRESHOLD(true),
    EXPANDABLE_SEGMENTS(false),
    PER_PROCESS_MEMORY_FRACTION(false),
    PINNED_USE_BACKGROUND_THREADS(false),
    PINNED_MAX_ROUND_THRESHOLD_MB(false),
    PINNED_MAX_CACHED_SIZE_MB(false);

    private static final Map<String, CommonKey> BY_KEY = new HashMap<>();

    static {
        for (CommonKey key : values()) {
            BY_KEY.put(key.key(), key);
        }
    }

    private final boolean resets;

    CommonKey(boolean resets) {
        this.resets = resets;
    }

    static Optional<CommonKey> find(String key) {
        return Optional.ofNullable(BY_KEY.get(key));
    }

    /** Tells whether a later string that leaves the key out brings back its default. */
    static boolean resets(String key) {
        return find(key).filter(common -> common.resets).isPresent();
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
