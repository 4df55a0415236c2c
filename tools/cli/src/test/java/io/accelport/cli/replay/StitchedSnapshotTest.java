package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code backend:stitched} would have needed for the histories recorded on GPUs. */
class StitchedSnapshotTest {
    private static JsonNode replay(String name, String settings) {
        Path file = GpuSnapshotTest.FOLDER.resolve(name + ".pickle");
        assumeTrue(Files.exists(file), "the GPU snapshots are not in the repository, and " + file + " is absent");
        return accelport("replay", file, "--json", "--settings", settings, "--passes", 4)
                .json();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"transformer-step-a", "transformer-step-b", "transformer-full-step", "few-large-a", "few-large-b"
            })
    void oneStreamReservesWithinThreePercentAndMapsOnlyInTheFirstPass(String name) {
        JsonNode result = replay(name, "backend:stitched");

        long requested = result.get("peak_requested").asLong();
        assertThat(result.get("peak_reserved").asLong()).isBetween(requested, requested * 103 / 100 + 8 * Samples.MIB);
        assertThat(result.get("page_maps").toString()).matches("\\[[1-9]\\d*,0,0,0]");
    }

    @Test
    void tenStreamsReserveNoMoreThanWithExpandableSegments() {
        JsonNode stitched = replay("ten-streams", "backend:stitched");
        JsonNode expandable = replay("ten-streams", "expandable_segments:True");

        assertThat(stitched.get("peak_reserved").asLong())
                .isLessThanOrEqualTo(expandable.get("peak_reserved").asLong());
        assertThat(stitched.get("page_maps").get(3).asLong()).isZero();
    }
}
