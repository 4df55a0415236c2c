package io.accelport.cli.replay.recording;

import io.accelport.allocator.internal.cache.CacheSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a snapshot's {@code allocator_settings}, as far as they decide where a block goes. */
final class RecordedSettings {
    private static final long MIB = 1 << 20;
    private static final List<String> VARIABLES = List.of(
            "PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_HIP_ALLOC_CONF", "PYTORCH_NPU_ALLOC_CONF", "PYTORCH_ALLOC_CONF");

    private RecordedSettings() {}

    /**
     * Garbage collection and the memory fraction stay off: the history itself says which segments were released.
     *
     * @param expandable whether the snapshot shows expandable segments, which an older one has no settings to say
     */
    static CacheSettings of(Fields settings, boolean expandable) {
        CacheSettings defaults = CacheSettings.DEFAULTS;
        long largeSegment = typedSize(settings, "large_segment_size_mb", defaults.largeSegmentSize());
        return new CacheSettings(
                strategy(settings),
                settings.get("max_split_size") instanceof Long size && size >= largeSegment
                        ? size
                        : CacheSettings.NO_LIMIT,
                typedSize(settings, "max_non_split_rounding_mb", largeSegment),
                largeSegment,
                0,
                divisions(settings),
                expandable && strategy(settings) != CacheSettings.Strategy.STITCHED,
                1,
                false,
                defaults.pinnedMaxRoundThreshold(),
                defaults.pinnedMaxCachedSize());
    }

    private static CacheSettings.Strategy strategy(Fields settings) {
        if (names(settings, "backend:stitched")) {
            return CacheSettings.Strategy.STITCHED;
        }
        boolean shared = names(settings, "backend:shared") || names(settings, "backend:cudaMallocAsync");
        return shared ? CacheSettings.Strategy.SHARED : CacheSettings.Strategy.NATIVE;
    }

    private static boolean names(Fields settings, String setting) {
        return VARIABLES.stream()
                .anyMatch(variable -> settings.get(variable) instanceof String typed && typed.contains(setting));
    }

    /** Some keys are kept only inside the settings string, which may also hold keys that we do not know. */
    private static long typedSize(Fields settings, String key, long otherwise) {
        for (String variable : VARIABLES) {
            if (settings.get(variable) instanceof String typed) {
                Matcher megabytes = Pattern.compile(key + ":(\\d{2,9})\\b").matcher(typed.replace(" ", ""));
                if (megabytes.find() && Long.parseLong(megabytes.group(1)) > 10) {
                    return Long.parseLong(megabytes.group(1)) * MIB;
                }
            }
        }
        return otherwise;
    }

    private static List<Long> divisions(Fields settings) {
        String key = "roundup_power2_divisions";
        if (!settings.has(key)) {
            return CacheSettings.DEFAULTS.roundUpDivisions();
        }
        Fields byMegabytes = settings.dict(key);
        List<Long> divisions = new ArrayList<>();
        for (int slot = 0; slot < CacheSettings.DIVISION_SLOTS; slot++) {
            long count = byMegabytes.number(Integer.toString(1 << slot), 0);
            if (Long.bitCount(count) > 1) {
                throw byMegabytes.error("has " + count + " divisions, which is not a power of two");
            }
            divisions.add(count);
        }
        return divisions;
    }
}
