package io.accelport.allocator.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.BadArgumentException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AsTypedTest {
    static Stream<Map<String, String>> rows() {
        return Rows.of("settings-as-typed.tsv");
    }

    @ParameterizedTest
    @MethodSource("rows")
    void whatPeopleTypeIsUnderstoodOrRefused(Map<String, String> row) {
        String typed = Rows.jsonString(row.get("typed"));
        if (row.get("means").equals("refuse")) {
            assertThatThrownBy(() -> read(typed)).isInstanceOf(BadArgumentException.class);
        } else {
            assertThat(read(typed)).isEqualTo(read(row.get("means"))).isNotEqualTo(CacheSettings.DEFAULTS);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffmax_split_size_mb:128\r\nroundup_power2_divisions:[64:8,>:2]\r\n",
                "max_split_size_mb\u00a0:\u00a0128 MiB roundup_power2_divisions=[64 MB=8 >=2]",
                "\u201cmax_split_size_mb\uff1d\uff11\uff12\uff18\uff0croundup_power2_divisions:[,64:8;;>:2]\u201d",
                "export PYTORCH_CUDA_ALLOC_CONF=\"max_split_size_mb:128.0,\\\n roundup_power2_divisions:[64:8,>:2]\"",
                "max_split_size_mb:128m # was 512, too large\nroundup_power2_divisions:'[64:8,>:2]'",
                "-Daccelport.alloc.conf=\\\"Max-Split-Size-MB:128;roundup_power2_divisions:[64:8,>:2]\\\""
            })
    void kindsOfNoiseCombine(String typed) {
        assertThat(read(typed)).isEqualTo(read("max_split_size_mb:128,roundup_power2_divisions:[64:8,>:2]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    max_split_size_mb:32GB                       | 19 | write 32768
                    max_split_size_mb:32 G                       | 19 | another unit
                    max_split_size_mb:-1                         | 19 | negative
                    max_split_size_mb:1,024                      | 19 | comma
                    max_split_size_mb:1.000                      | 19 | whole number
                    max_split_size_mb:1 28                       | 21 | one value
                    max_split_size_mb:$SIZE                      | 19 | placeholder
                    max_split_size_mb: expandable_segments:True  | 20 | expected a value
                    per_process_memory_fraction:0,6              | 29 | decimal comma
                    per_process_memory_fraction:1 %              | 29 | percentage
                    backend:native,expandable_segment:True       | 16 | Did you mean 'expandable_segments'?
                    expandable:True                              |  1 | Did you mean 'expandable_segments'?
                    backend:pooled                               |  9 | native or stitched or shared
                    roundup_power2_divisions:[64:8,256:3]        | 36 | power of two
                    roundup_power2_divisions:[6 4:8]             | 29 | a size and a count
                    roundup_power2_divisions:4MB                 | 26 | without a unit
                    """)
    void aRefusalGivesThePositionAndTheCause(String typed, int position, String cause) {
        assertThatThrownBy(() -> read(typed)).hasMessageContainingAll("a test, position " + position + ":", cause);
    }

    @Test
    void aMessageNeverCarriesControlCharactersOrAHugeWord() {
        assertThatThrownBy(() -> read("backend:\u001bc" + "x".repeat(10_000)))
                .message()
                .contains("\\u001b")
                .hasSizeLessThan(200);
    }

    @Test
    void stringsPastTheLimitsAreRefused() {
        assertThat(read("backend:native,".repeat(Parser.MOST_ASSIGNMENTS))).isEqualTo(CacheSettings.DEFAULTS);
        assertThatThrownBy(() -> read("backend:native,".repeat(Parser.MOST_ASSIGNMENTS + 1)))
                .hasMessageContaining("limit of 1000");
        assertThatThrownBy(() -> read(" ".repeat(Tokenizer.LONGEST_STRING + 1))).hasMessageContaining("limit of 65536");
    }

    private static CacheSettings read(String text) {
        return AllocatorSettings.of("a test", text).cacheSettings();
    }
}
