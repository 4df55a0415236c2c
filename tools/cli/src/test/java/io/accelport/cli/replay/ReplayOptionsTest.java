package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.CommandRun.accelportWith;
import static io.accelport.cli.replay.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayOptionsTest {
    /** 600 MiB is freed, 16 MiB of it is taken, and 600 MiB is asked for again. */
    private static final String FRAGMENTING = "a 0 629145600 0\nf 0\na 1 16777216 0\na 2 629145600 0\n";

    private Path trace;

    @BeforeEach
    void writeTrace(@TempDir Path folder) throws IOException {
        trace = Files.writeString(folder.resolve("sample.trace"), FRAGMENTING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            85899345920    | 85899345920
            80GiB          | 85899345920
            80 gib         | 85899345920
            80G            | 85899345920
            80GB           | 80000000000
            1.5Gi          | 1610612736
            1,5 GiB        | 1610612736
            8e9            | 8000000000
            8.5E+9         | 8500000000
            8_000_000_000  | 8000000000
            8,000,000,000  | 8000000000
            8.000.000.000  | 8000000000
            81559MiB       | 85520809984
            """)
    void aCapacityIsReadAsPeopleTypeIt(String typed, long bytes) {
        assertThat(replay("--capacity", typed).json().get("capacity").asLong()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --capacity | 0         | above 0
            --capacity | -1        | such as 80GiB
            --capacity | 1e30      | at most 64.00 TiB
            --capacity | 1.5       | such as 80GiB
            --capacity | 80 Gbit   | such as 80GiB
            --capacity | 1,024 MiB | ambiguous; write 1024 or 1.024
            --fraction | 80        | such as 0.8 or 80%
            --fraction | NaN       | from 0 to 1
            --fraction | -0.5      | from 0 to 1
            --passes   | 0         | from 1 to 100,000
            --passes   | 2.5       | whole number
            --passes   | 1.000     | whole number
            --device   | 1         | is a trace
            --settings | max_split_size:128 | max_split_size_mb
            """)
    void aValueThatIsWrongOrAmbiguousIsRefused(String option, String typed, String advice) {
        assertThat(replay(option, typed).refusal()).contains(advice);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--fraction|0.25",
                "--fraction|.25",
                "--fraction|25%",
                "--fraction|0,25",
                "--settings|per_process_memory_fraction:0.25"
            })
    void aFractionLimitsTheDevice(String option, String typed) {
        JsonNode result = replay("--capacity", "4000MiB", option, typed).json();

        assertThat(result.get("fraction").asDouble()).isEqualTo(0.25);
        assertThat(result.get("oom_event").asLong()).isEqualTo(3);
    }

    @Test
    void aCollectionThresholdGetsAWarningOnlyWithoutAFraction() {
        String threshold = "garbage_collection_threshold:0.6";

        assertThat(replay("--settings", threshold).err()).contains("warning", "fraction");
        assertThat(replay("--settings", threshold, "--fraction", "0.5").err()).isEmpty();
    }

    @Test
    void aVendorsKeyIsAcceptedAndSaidToHaveNoEffect() {
        CommandRun run = replay("--settings", "release_lock_on_cudamalloc:True,expandable_segments:True");

        assertThat(run.json().get("peak_reserved").asLong()).isEqualTo(620 * MIB);
        assertThat(run.err()).contains("warning", "release_lock_on_cudamalloc");
    }

    @Test
    void theEnvironmentsSettingsAreIgnored() {
        Map<String, String> environment =
                Map.of("ACCELPORT_ALLOC_CONF", "expandable_segments:True", "PYTORCH_ALLOC_CONF", "nonsense");

        CommandRun run = accelportWith(environment, "replay", trace, "--json");

        assertThat(run.json().get("peak_reserved").asLong()).isEqualTo(1200 * MIB);
        assertThat(run.err()).isEmpty();
    }

    @Test
    void runningOutOfMemoryExitsWithOneAndAdvisesAnOptionOfThisCommand() {
        CommandRun run = accelport("replay", trace, "--capacity", "1000MiB");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).containsPattern("Reserved +600.00 MiB +600.00 MiB");
        assertThat(run.err()).contains("Out of memory at event 3", "--settings expandable_segments:True");
    }

    @Test
    void laterPassesReuseTheCacheAndAddToTheHash() {
        JsonNode once = replay("--settings", "expandable_segments:True").json();
        JsonNode thrice = replay("--settings", "expandable_segments:True", "--passes", "3")
                .json();

        assertThat(thrice.get("page_maps")).map(JsonNode::asLong).containsExactly(31L, 0L, 0L);
        for (String same : List.of("peak_reserved", "final_requested", "driver_mallocs")) {
            assertThat(thrice.get(same)).as(same).isEqualTo(once.get(same));
        }
        assertThat(thrice.get("address_hash")).isNotEqualTo(once.get("address_hash"));
    }

    @Test
    void aBlockThatOtherStreamsUsedIsFreeAgainInTheNextPass() throws IOException {
        Files.writeString(trace, "a 0 33554432 0\nr 0 1\nf 0\na 1 33554432 0\nr 1 2\n");

        assertThat(replay("--passes", "3").json().get("peak_reserved").asLong()).isEqualTo(64 * MIB);
    }

    @Test
    void aComparisonRanksTheSettingsByTheMemoryThatEachNeedsAlone() {
        JsonNode result =
                replay("--compare", "--settings", "max_split_size_mb:200").json();

        JsonNode ranking = result.get("comparison");
        assertThat(ranking).map(run -> run.get("settings").asText()).contains("", "max_split_size_mb:200");
        assertThat(ranking).map(run -> run.get("peak_reserved").asLong()).isSorted();
        assertThat(result.get("best")).isEqualTo(ranking.get(0).get("settings"));
        for (JsonNode run : ranking) {
            JsonNode alone = replay("--settings", run.get("settings").asText()).json();
            assertThat(run.get("peak_reserved")).isEqualTo(alone.get("peak_reserved"));
        }
    }

    @Test
    void aComparisonPutsSettingsThatRunOutLastAndFailsOnlyIfAllDo() {
        CommandRun some = accelport("replay", trace, "--compare", "--capacity", "1000MiB");
        CommandRun all = replay("--compare", "--capacity", "100MiB");

        assertThat(some.status()).isZero();
        assertThat(some.out())
                .containsPattern("default .* out of memory at event 3")
                .contains("where the default runs out");
        assertThat(all.status()).isEqualTo(1);
        assertThat(all.json().get("best").isNull()).isTrue();
    }

    @Test
    void aStreamForEachRequestRunsOutByDefaultAndFitsInTheSharedPool(@TempDir Path folder) throws IOException {
        Path requests = Files.write(
                folder.resolve("requests.trace"),
                IntStream.rangeClosed(1, 40)
                        .mapToObj(request -> "a " + request + " 1769472 " + request)
                        .toList());

        CommandRun plain = accelport("replay", requests, "--capacity", "100MiB");
        JsonNode ranking = accelport("replay", requests, "--capacity", "100MiB", "--compare", "--json")
                .json()
                .get("comparison");

        assertThat(plain.out() + plain.err()).contains("belongs to other streams", "backend:shared");
        assertThat(ranking.get(1).get("settings").asText()).isEqualTo("backend:shared");
        assertThat(ranking.get(1).get("peak_reserved").asLong()).isEqualTo(80 * Samples.MIB);
    }

    private CommandRun replay(String... options) {
        return accelport(Stream.concat(Stream.of("replay", trace, "--json"), Stream.of(options))
                .toArray());
    }
}
