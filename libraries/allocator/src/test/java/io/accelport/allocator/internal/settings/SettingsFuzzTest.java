package io.accelport.allocator.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.accelport.allocator.Setting;
import io.accelport.spi.BadArgumentException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs its seeds in the build, and fuzzes when {@code JAZZER_FUZZ=1} is set. */
@Tag("slow")
class SettingsFuzzTest {
    static Stream<Arguments> seeds() {
        return Rows.of("config-cases.tsv")
                .map(row -> Arguments.of(
                        (Object) Rows.jsonString(row.get("settings")).getBytes(StandardCharsets.UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "30s")
    void anyTextIsRefusedWithoutEffectOrGivesValuesThatReadBack(byte[] input) {
        AllocatorSettings settings = AllocatorSettings.of("a test", "");
        List<Setting> before = settings.values();
        try {
            settings.change(new String(input, StandardCharsets.UTF_8));
        } catch (BadArgumentException refused) {
            assertThat(refused.getMessage()).contains(", position ").doesNotContainPattern("\\p{Cntrl}");
            assertThat(settings.values()).isEqualTo(before);
            return;
        }
        String written = settings.values().stream()
                .filter(setting -> setting.type().isEmpty() && setting.source().isPresent())
                .map(setting -> setting.key() + ":" + (setting.value().isPresent() ? setting.text() : Long.MAX_VALUE))
                .collect(Collectors.joining(","));
        assertThat(AllocatorSettings.of("a test", written).cacheSettings()).isEqualTo(settings.cacheSettings());
    }
}
