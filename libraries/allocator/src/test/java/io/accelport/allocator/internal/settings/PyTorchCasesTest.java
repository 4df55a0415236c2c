package io.accelport.allocator.internal.settings;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.BadArgumentException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code config-cases.tsv} holds what the parser of PyTorch 2.14.1 does with each string. */
class PyTorchCasesTest {
    private static final Set<String> EXACT_KINDS = Set.of("valid", "boundary", "sequence");
    private static final String SPLIT = "max_split_size_mb:128";
    private static final String EXPANDABLE = "expandable_segments:True";

    /** What the writer of each other row plainly meant. A row that is not here must be refused. */
    private static final Map<String, String> MEANINGS = Map.ofEntries(
            entry("c087", EXPANDABLE),
            entry("c088", "pinned_use_background_threads:True"),
            entry("c090", ""),
            entry("c100", EXPANDABLE),
            entry("c101", EXPANDABLE),
            entry("c102", ""),
            entry("c103", SPLIT + "," + EXPANDABLE),
            entry("c104", SPLIT + ",garbage_collection_threshold:0.8"),
            entry("c105", SPLIT + "," + EXPANDABLE),
            entry("c106", ""),
            entry("c107", SPLIT),
            entry("c108", "roundup_power2_divisions:[64:8]"),
            entry("c109", "roundup_power2_divisions:[64:8,>:2]"),
            entry("c110", SPLIT),
            entry("c111", SPLIT + "," + EXPANDABLE),
            entry("c112", SPLIT),
            entry("c113", EXPANDABLE),
            entry("c115", SPLIT),
            entry("c116", EXPANDABLE),
            entry("c117", SPLIT + "," + EXPANDABLE),
            entry("c118", SPLIT + "," + EXPANDABLE),
            entry("c123", SPLIT),
            entry("c124", SPLIT),
            entry("c126", SPLIT),
            entry("c127", EXPANDABLE),
            entry(
                    "c128",
                    "max_split_size_mb:100,garbage_collection_threshold:0.5," + EXPANDABLE
                            + ",roundup_power2_divisions:[64:8,256:4,1024:4,>:1],pinned_use_background_threads:True"),
            entry("c129", SPLIT),
            entry("c130", EXPANDABLE),
            entry("c131", SPLIT),
            entry("c134", SPLIT),
            entry("c135", EXPANDABLE),
            entry("c136", SPLIT),
            entry("c137", SPLIT),
            entry("c140", SPLIT),
            entry("c144", "max_split_size_mb:1024"),
            entry("c147", SPLIT + "," + EXPANDABLE),
            entry("c148", SPLIT + ",garbage_collection_threshold:0.6"),
            entry("c149", SPLIT + "," + EXPANDABLE),
            entry("c152", SPLIT),
            entry("c153", ""),
            entry("c154", "roundup_power2_divisions:[16:2,>:4]"),
            entry("c156", "roundup_power2_divisions:[64:8,256:4]"),
            entry("c157", ""),
            entry("c166", "per_process_memory_fraction:.5"),
            entry("c168", SPLIT),
            entry("c169", "backend:shared"));

    static Stream<Map<String, String>> exactRows() {
        return Rows.of("config-cases.tsv").filter(row -> EXACT_KINDS.contains(row.get("kind")));
    }

    static Stream<Map<String, String>> otherRows() {
        return Rows.of("config-cases.tsv").filter(row -> !EXACT_KINDS.contains(row.get("kind")));
    }

    @ParameterizedTest
    @MethodSource("exactRows")
    void wellFormedStringsGivePyTorchsVerdictAndValues(Map<String, String> row) {
        if (row.get("with_backend").equals("reject")) {
            assertRefused(row);
            return;
        }
        assertThat(apply(row))
                .isEqualTo(new CacheSettings(
                        CacheSettings.Strategy.NATIVE,
                        size(row.get("max_split_size")),
                        size(row.get("max_non_split_rounding_size")),
                        size(row.get("large_segment_size")),
                        Double.parseDouble(row.get("gc_threshold")),
                        Arrays.stream(row.get("roundup_divisions").split(",", -1))
                                .map(Long::valueOf)
                                .toList(),
                        Boolean.parseBoolean(row.get("expandable_segments")),
                        1,
                        Boolean.parseBoolean(row.get("pinned_use_background_threads")),
                        size(row.get("pinned_max_round_threshold")),
                        size(row.get("pinned_max_cached_size"))));
    }

    @ParameterizedTest
    @MethodSource("otherRows")
    void otherStringsGiveWhatWasMeantOrAnErrorWithAPosition(Map<String, String> row) {
        String meaning = MEANINGS.get(row.get("id"));
        if (meaning == null) {
            assertRefused(row);
        } else {
            assertThat(apply(row))
                    .isEqualTo(AllocatorSettings.of("a test", meaning).cacheSettings());
        }
    }

    private static void assertRefused(Map<String, String> row) {
        assertThatThrownBy(() -> apply(row))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageFindingMatch("position \\d+: .{10,}");
    }

    private static CacheSettings apply(Map<String, String> row) {
        String text = Rows.jsonString(row.get("settings"));
        if (row.get("first").equals("-")) {
            return AllocatorSettings.of("a test", text).cacheSettings();
        }
        AllocatorSettings settings = AllocatorSettings.of("a test", Rows.jsonString(row.get("first")));
        settings.change(text);
        return settings.cacheSettings();
    }

    private static long size(String cell) {
        return cell.equals("max")
                ? CacheSettings.NO_LIMIT
                : new BigInteger(cell)
                        .min(BigInteger.valueOf(CacheSettings.NO_LIMIT))
                        .longValueExact();
    }
}
