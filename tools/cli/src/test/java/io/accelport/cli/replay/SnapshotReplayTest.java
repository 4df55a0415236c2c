package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.replay.Samples.MIB;
import static io.accelport.cli.replay.Samples.history;
import static io.accelport.cli.replay.Samples.number;
import static io.accelport.cli.replay.Samples.segments;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotReplayTest {
    /** In the sample snapshot's history. */
    private static final long ALLOCATIONS = 4;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void everyPickleProtocolIsReadPlainOrGzipped(int protocol) throws IOException {
        byte[] plain = Samples.pythonSnapshot(protocol);
        for (byte[] saved : List.of(plain, Samples.gzip(plain))) {
            CommandRun run = accelport("replay", "--json", Files.write(folder.resolve("saved"), saved));

            assertThat(run.err()).isEmpty();
            assertThat(run.json().get("recorded_allocations").asLong()).isEqualTo(ALLOCATIONS);
            assertThat(run.json().get("matched_addresses").asLong()).isEqualTo(ALLOCATIONS);
            assertThat(run.json().get("peak_reserved").asLong()).isEqualTo(54 * MIB);
        }
    }

    @ParameterizedTest
    @CsvSource({"--settings,''", "--capacity,80GiB", "--fraction,1", "--passes,1"})
    void anyOfTheFourOptionsMakesItAWhatIfEvenAtItsDefault(String option, String value) throws IOException {
        JsonNode result = accelport("replay", "--json", edited(snapshot -> {}), option, value)
                .json();

        assertThat(result.get("mode").asText()).isEqualTo("what_if");
        assertThat(result.has("matched_addresses")).isFalse();
        assertThat(result.get("peak_requested").asLong()).isEqualTo(38 * MIB + 1000);
    }

    @Test
    void alteringAnyOneAllocationsAddressShowsAsAMismatch() throws IOException {
        for (int i = 0; i < ALLOCATIONS; i++) {
            int nth = i;
            CommandRun run = accelport("replay", "--json", edited(snapshot -> {
                Map<String, Object> entry = allocations(history(snapshot)).get(nth);
                entry.put("addr", number(entry, "addr") + 512);
            }));

            assertThat(run.json().get("recorded_allocations").asLong()).isEqualTo(ALLOCATIONS);
            assertThat(run.json().get("matched_addresses").asLong()).isLessThan(ALLOCATIONS);
            assertThat(run.err()).contains("did not get their recorded address");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpt2-3stream-synthetic | ''                                                 | 80GiB
            boundaries-synthetic   | max_split_size_mb:32,max_non_split_rounding_mb:64  | 80GiB
            gpt2-train-varlen      | roundup_power2_divisions:[4:8,8:4,32:2,64:1,>:16]  | 80GiB
            boundaries-synthetic   | large_segment_size_mb:32                           | 80GiB
            boundaries-synthetic   | expandable_segments:True                           | 80GiB
            resnet50-train         | expandable_segments:True                           | 80GiB
            gpt2-3stream-synthetic | expandable_segments:True                           | 80GiB
            unet-train-multires    | ''                                                 | 2400MiB
            unet-train-multires    | expandable_segments:True                           | 2140MiB
            """)
    void ourOwnSnapshotReplaysToItsAddressesAndFinalStateHoweverMuchHistoryIsKept(
            String trace, String settings, String capacity) {
        Path written = folder.resolve("written.pickle");
        for (int kept : new int[] {1_000_000, 7001, 500}) {
            JsonNode original = accelport(
                            "replay",
                            Samples.trace(trace),
                            "--json",
                            "--settings",
                            settings,
                            "--capacity",
                            capacity,
                            "--snapshot",
                            written,
                            "--history",
                            kept)
                    .json();

            CommandRun again = accelport("replay", written, "--json");

            assertThat(again.err()).as("with %d entries", kept).isEmpty();
            assertThat(again.json().get("matched_addresses").asLong())
                    .isPositive()
                    .isEqualTo(again.json().get("recorded_allocations").asLong());
            for (String key : List.of("final_requested", "final_active", "final_reserved")) {
                assertThat(again.json().get(key)).as(key).isEqualTo(original.get(key));
            }
        }
    }

    @Test
    void aPoolThatOutgrewItsFirstExpandableSegmentReplaysToItsAddresses() throws IOException {
        // Block 1 splits the first range into two gaps, and block 2 fits neither.
        Path trace = Files.writeString(
                folder.resolve("trace"),
                "a 0 %d 0\na 1 %d 0\nf 0\ne\na 2 %d 0\n".formatted(100 * MIB, 20 * MIB, 140 * MIB));
        Path written = folder.resolve("written.pickle");
        accelport(
                "replay",
                trace,
                "--settings",
                "expandable_segments:True",
                "--capacity",
                "200MiB",
                "--snapshot",
                written);

        assertThat(accelport("replay", written, "--json")
                        .json()
                        .get("matched_addresses")
                        .asLong())
                .isEqualTo(3);
    }

    @Test
    void aStitchedSnapshotReplaysOnlyAsAWhatIf() {
        Path written = folder.resolve("written.pickle");
        JsonNode original = accelport(
                        "replay",
                        Samples.trace("unet-train-multires"),
                        "--json",
                        "--settings",
                        "backend:stitched",
                        "--snapshot",
                        written)
                .json();

        assertThat(accelport("replay", written).refusal()).contains("backend:stitched", "--passes 1");
        assertThat(accelport("replay", written, "--json", "--passes", 1).json().get("peak_requested"))
                .isEqualTo(original.get("peak_requested"));
    }

    @Test
    void ofSeveralDevicesTheLongestHistoryIsTakenUnlessAnotherIsNamed() throws IOException {
        Path file = edited(snapshot -> {
            List<Map<String, Object>> longest = history(snapshot);
            segments(snapshot).forEach(segment -> segment.put("device", 2));
            Map<String, Object> taken = Map.of("action", "snapshot", "addr", 0, "size", 0);
            Map<String, Object> block = Map.of("size", 2 * MIB, "requested_size", 2 * MIB, "state", "inactive");
            segments(snapshot)
                    .add(Map.of("device", 0, "address", 1L << 40, "total_size", 2 * MIB, "blocks", List.of(block)));
            List<Object> shortest = List.of(entry("alloc", 1L << 40, 99), entry("free_completed", 1L << 40, 99));
            snapshot.put("device_traces", List.of(shortest, List.of(taken), longest));
        });

        CommandRun unnamed = accelport("replay", "--json", file);

        assertThat(unnamed.json().get("matched_addresses").asLong()).isEqualTo(ALLOCATIONS);
        assertThat(unnamed.err()).contains("devices [0, 2]", "--device");
        assertThat(accelport("replay", "--json", file, "--device", "cuda:0")
                        .json()
                        .get("peak_requested")
                        .asLong())
                .isEqualTo(99);
        assertThat(accelport("replay", file, "--device", 1).refusal()).contains("device 1 has no history", "[0, 2]");
    }

    @Test
    void aPrivatePoolLendsNothingToOrdinaryRequests() throws IOException {
        Path file = edited(snapshot -> {
            Map<String, Object> pool = new HashMap<>(Map.of("address", 1L << 30, "total_size", 32 * MIB, "stream", 0));
            pool.put("segment_pool_id", new Object[] {1, 0});
            pool.put("blocks", List.of(Map.of("size", 32 * MIB, "state", "inactive")));
            segments(snapshot).add(pool);
            history(snapshot)
                    .addAll(List.of(entry("alloc", 1L << 30, 2 * MIB), entry("free_completed", 1L << 30, 2 * MIB)));
        });

        assertThat(accelport("replay", "--json", file)
                        .json()
                        .get("matched_addresses")
                        .asLong())
                .isEqualTo(ALLOCATIONS + 1);
    }

    @Test
    void aWhatIfWithNoHistorySaysHowToRecordOne() throws IOException {
        List<Consumer<Map<String, Object>>> edits = List.of(
                snapshot -> snapshot.remove("device_traces"),
                snapshot -> history(snapshot).clear(),
                snapshot -> snapshot.put("device_traces", List.of(List.of(entry("snapshot", 0, 0)))));
        for (Consumer<Map<String, Object>> edit : edits) {
            assertThat(accelport("replay", edited(edit), "--passes", 1).refusal())
                    .contains("no allocation history", "_record_memory_history");
        }
        Path segmentsAlone = Samples.pickle(folder.resolve("list"), new ArrayList<>());
        assertThat(accelport("replay", segmentsAlone).refusal()).contains("_record_memory_history");
    }

    @Test
    void aMalformedSnapshotGetsThePlaceAndTheCause() throws IOException {
        assertThat(refusalAfter(snapshot -> history(snapshot).get(1).remove("addr")))
                .contains("edited.pickle: snapshot.device_traces[0][1] has no 'addr'");
        assertThat(refusalAfter(snapshot -> history(snapshot).get(1).put("size", -5)))
                .contains("'size' that is not a whole number");
        assertThat(refusalAfter(snapshot -> segments(snapshot).get(1).put("total_size", 4096)))
                .contains("snapshot.segments[1] has blocks whose sizes do not add up");
        assertThat(refusalAfter(
                        snapshot -> segments(snapshot).add(segments(snapshot).get(0))))
                .contains("overlaps another segment");
        assertThat(refusalAfter(snapshot -> snapshot.put("segments", "none")))
                .contains("'segments' that is not a list");
    }

    private String refusalAfter(Consumer<Map<String, Object>> edit) throws IOException {
        return accelport("replay", edited(edit)).refusal();
    }

    private Path edited(Consumer<Map<String, Object>> edit) throws IOException {
        Map<String, Object> snapshot = Samples.unpickle(Samples.pythonSnapshot(4));
        edit.accept(snapshot);
        return Samples.pickle(folder.resolve("edited.pickle"), snapshot);
    }

    private static Map<String, Object> entry(String action, long address, long size) {
        return Map.of("action", action, "addr", address, "size", size, "stream", 0);
    }

    private static List<Map<String, Object>> allocations(List<Map<String, Object>> history) {
        return history.stream()
                .filter(entry -> entry.get("action").equals("alloc"))
                .toList();
    }
}
