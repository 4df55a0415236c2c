package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.replay.MadeUpDevice.entry;
import static io.accelport.cli.replay.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordedAddressesTest {
    private static final long BASE = 1L << 40;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"0, cuda, false", "0, cuda, true", "32, npu, false", "32, npu, true"})
    void theVendorIsFoundAndEveryAddressMatchesEvenIfNoBlockIsLeftToTell(int padding, String rules, boolean freeAll)
            throws IOException {
        MadeUpDevice device = new MadeUpDevice(padding);
        Random random = new Random(7);
        List<Long> live = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            live.add(device.allocate((1L + random.nextInt(8)) << (6 + random.nextInt(18))));
            if (random.nextInt(3) > 0) {
                device.free(live.remove(random.nextInt(live.size())));
            }
        }
        if (freeAll) {
            live.forEach(device::free);
        }
        Path file = device.save(folder);

        JsonNode recorded = accelport("replay", file, "--json").json();
        JsonNode whatIf = accelport("replay", file, "--json", "--passes", 1).json();

        assertThat(recorded.get("matched_addresses").asLong()).isEqualTo(600);
        for (JsonNode result : List.of(recorded, whatIf)) {
            assertThat(result.get("rules").asText()).isEqualTo(rules);
            assertThat(result.get("peak_reserved").asLong()).isEqualTo(device.reserved());
        }
    }

    @Test
    void anOptionChoosesTheRulesForATraceAndForASnapshot() throws IOException {
        Path trace = Files.writeString(folder.resolve("trace"), "a 0 " + 40 * MIB + " 0\n");
        MadeUpDevice device = new MadeUpDevice(0);
        device.allocate(512);
        device.allocate(512);

        CommandRun padded = accelport("replay", trace, "--rules", " Ascend");

        assertThat(padded.out()).contains("Rules: torch_npu's").containsPattern("Reserved +42.00 MiB");
        assertThat(accelport("replay", device.save(folder), "--rules", "npu").err())
                .contains("leave out --rules");
        assertThat(accelport("replay", trace, "--rules", "tpu").refusal()).contains("cuda, npu");
    }

    @Test
    void aWorkspaceOfTorchNpuCountsAsReservedAndServesNoRequest() throws IOException {
        MadeUpDevice device = new MadeUpDevice(32);
        device.allocate(4 * MIB);
        for (String action : List.of("alloc", "segment_alloc", "workspace_snapshot")) {
            device.history.add(0, entry(action, BASE, 6 * MIB));
        }
        Map<String, Object> snapshot = MadeUpDevice.snapshotOf(device);
        Samples.segments(snapshot).add(freeSegment(6 * MIB, false));

        CommandRun run = accelport("replay", Samples.pickle(folder.resolve("npu"), snapshot), "--json");

        assertThat(run.err()).isEmpty();
        assertThat(run.json().get("matched_addresses").asLong()).isEqualTo(1);
        assertThat(run.json().get("peak_reserved").asLong()).isEqualTo(26 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"16384, npu", "512, npu-unaligned"})
    void torchNpuMayAlignALargeBlockInAnExpandableSegment(long offset, String rules) throws IOException {
        long second = BASE + 2 * MIB + offset;
        List<Object> history = List.of(
                entry("segment_map", BASE, 20 * MIB),
                entry("alloc", BASE, 2 * MIB),
                entry("alloc", second, 4 * MIB),
                entry("free_completed", BASE, 2 * MIB),
                entry("free_completed", second, 4 * MIB),
                entry("alloc", BASE, 19 * MIB),
                entry("free_completed", BASE, 19 * MIB));
        Object snapshot = Map.of("segments", List.of(freeSegment(20 * MIB, true)), "device_traces", List.of(history));

        JsonNode result = accelport("replay", Samples.pickle(folder.resolve("npu"), snapshot), "--json")
                .json();

        assertThat(result.get("rules").asText()).isEqualTo(rules);
        assertThat(result.get("matched_addresses").asLong()).isEqualTo(3);
    }

    @Test
    void anOlderBlocksUnsplitRemainderIsInferredFromTheAddressThatFollows() throws IOException {
        MadeUpDevice device = new MadeUpDevice(0);
        long old = olderBlockWithRemainder(device);
        device.allocate(8 * MIB);
        device.free(old);

        CommandRun run = accelport("replay", device.save(folder), "--json");

        assertThat(run.err()).isEmpty();
        assertThat(run.json().get("matched_addresses").asLong()).isEqualTo(1);
    }

    @Test
    void aRemainderThatNoAddressRevealsIsNamedAsTheLikelyCause() throws IOException {
        MadeUpDevice device = new MadeUpDevice(0);
        long old = olderBlockWithRemainder(device);
        device.allocate(16 * MIB);
        device.free(old);

        assertThat(accelport("replay", device.save(folder)).err()).contains("likely cause", "unsplit remainder");
    }

    /** Leaves a request of 4 MiB in a block of 4.5, with the rest of its segment free, and then starts the history. */
    private static long olderBlockWithRemainder(MadeUpDevice device) {
        long hole = device.allocate(4 * MIB + MIB / 2);
        long neighbour = device.allocate(8 * MIB);
        device.free(hole);
        long old = device.allocate(4 * MIB);
        device.free(neighbour);
        device.history.clear();
        return old;
    }

    private static Map<String, Object> freeSegment(long size, boolean expandable) {
        Object block = Map.of("size", size, "state", "inactive");
        return Map.of("address", BASE, "total_size", size, "is_expandable", expandable, "blocks", List.of(block));
    }
}
