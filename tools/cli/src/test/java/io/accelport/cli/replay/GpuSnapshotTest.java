package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories that other people recorded on NVIDIA hardware. They are not ours to ship, so they lie beside the checkout. */
class GpuSnapshotTest {
    static final Path FOLDER = Path.of(System.getProperty(
            "accelport.gpu.snapshots",
            Samples.ROOT.resolveSibling("shared/gpu-snapshots").toString()));

    @TempDir
    Path scratch;

    @BeforeEach
    void needTheSnapshots() {
        assumeTrue(
                Files.isDirectory(FOLDER), "the GPU snapshots are not in the repository, and " + FOLDER + " is absent");
    }

    @ParameterizedTest
    @CsvSource({
        "transformer-step-a, 1721, 13923997700",
        "transformer-step-b, 2162, 3849232640",
        "transformer-full-step, 6771, 54802667524",
        "few-large-a, 1491, 14401221632",
        "few-large-b, 294, 5692437840",
        "ten-streams, 3058, 20802383104"
    })
    void everyAllocationGetsTheAddressThatItHadOnTheGpu(String name, long allocations, long peakRequested) {
        CommandRun run = accelport("replay", FOLDER.resolve(name + ".pickle"), "--json");
        JsonNode whatIf = accelport("replay", FOLDER.resolve(name + ".pickle"), "--json", "--passes", 1)
                .json();

        assertThat(run.err()).isEmpty();
        assertThat(run.json().get("recorded_allocations").asLong()).isEqualTo(allocations);
        assertThat(run.json().get("matched_addresses").asLong()).isEqualTo(allocations);
        assertThat(run.json().get("peak_requested").asLong()).isEqualTo(peakRequested);
        assertThat(whatIf.get("peak_requested").asLong()).isEqualTo(peakRequested);
    }

    @ParameterizedTest
    @ValueSource(strings = {"transformer-step-a", "few-large-a", "few-large-b", "ten-streams"})
    void soItDoesWhenTheRingBufferHasLostTheFirstEntries(String name) throws IOException {
        Map<String, Object> snapshot = Samples.unpickle(Files.readAllBytes(FOLDER.resolve(name + ".pickle")));
        List<Map<String, Object>> history = Samples.history(snapshot);
        history.subList(0, history.size() / 2).clear();

        JsonNode result = accelport("replay", "--json", Samples.pickle(scratch.resolve("late"), snapshot))
                .json();

        assertThat(result.get("matched_addresses").asLong())
                .isPositive()
                .isEqualTo(history.stream()
                        .filter(entry -> entry.get("action").equals("alloc"))
                        .count());
    }

    @Test
    void aSnapshotWithNoHistoryShowsItsState() {
        CommandRun run = accelport("replay", FOLDER.resolve("no-history.pickle"), "--json");

        assertThat(run.status()).isZero();
        assertThat(run.json().get("final_segments").asLong()).isPositive();
    }
}
