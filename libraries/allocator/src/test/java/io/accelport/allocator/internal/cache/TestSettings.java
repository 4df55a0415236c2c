package io.accelport.allocator.internal.cache;

import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The settings that these tests use, spelled out, so that the cache is tested apart from the parser. */
final class TestSettings {
    static final long MIB = 1 << 20;

    private TestSettings() {}

    static CacheSettings of(String text) {
        CacheSettings defaults = CacheSettings.DEFAULTS;
        CacheSettings.Strategy strategy = defaults.strategy();
        long maxSplit = defaults.maxSplitSize();
        long rounding = defaults.maxNonSplitRounding();
        long largeSegment = defaults.largeSegmentSize();
        double threshold = 0;
        List<Long> divisions = defaults.roundUpDivisions();
        boolean expandable = false;
        for (String setting : text.split(",(?=[a-z])", -1)) {
            String value = setting.substring(setting.indexOf(':') + 1);
            switch (setting.replaceFirst(":.*", "")) {
                case "-" -> {}
                case "backend" -> strategy = CacheSettings.Strategy.valueOf(value.toUpperCase(Locale.ROOT));
                case "max_split_size_mb" -> maxSplit = Long.parseLong(value) * MIB;
                case "max_non_split_rounding_mb" -> rounding = Long.parseLong(value) * MIB;
                case "large_segment_size_mb" -> largeSegment = Long.parseLong(value) * MIB;
                case "garbage_collection_threshold" -> threshold = Double.parseDouble(value);
                case "expandable_segments" -> expandable = value.equals("True");
                case "roundup_power2_divisions" -> divisions = divisions(value);
                default -> throw new IllegalArgumentException(setting);
            }
        }
        return new CacheSettings(
                strategy,
                maxSplit,
                rounding,
                largeSegment,
                threshold,
                divisions,
                expandable,
                1,
                false,
                defaults.pinnedMaxRoundThreshold(),
                defaults.pinnedMaxCachedSize());
    }

    private static List<Long> divisions(String value) {
        return value.equals("[4:8,8:4,32:2,64:1,>:16]")
                ? List.of(8L, 8L, 8L, 4L, 0L, 2L, 1L, 16L, 16L, 16L, 16L, 16L, 16L, 16L, 16L, 16L)
                : Collections.nCopies(CacheSettings.DIVISION_SLOTS, Long.parseLong(value));
    }
}
