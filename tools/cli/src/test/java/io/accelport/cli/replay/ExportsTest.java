package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.replay.Samples.number;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import io.accelport.spi.ByteSizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportsTest {
    @TempDir
    Path folder;

    @Test
    void anotherPickleReaderFindsOurStatisticsInTheSnapshot() throws IOException {
        Path file = folder.resolve("out.pickle");

        JsonNode result = accelport("replay", Samples.trace("boundaries-synthetic"), "--json", "--snapshot", file)
                .json();

        Map<String, Object> snapshot = Samples.unpickle(Files.readAllBytes(file));
        List<Map<String, Object>> segments = Samples.segments(snapshot);
        assertThat(segments).hasSize(result.get("final_segments").asInt());
        Map.of("total_size", "final_reserved", "allocated_size", "final_allocated", "requested_size", "final_requested")
                .forEach((field, statistic) -> assertThat(segments.stream()
                                .mapToLong(segment -> number(segment, field))
                                .sum())
                        .isEqualTo(result.get(statistic).asLong()));
        assertThat(Samples.history(snapshot))
                .filteredOn(entry -> entry.get("action").equals("segment_alloc"))
                .hasSize(result.get("driver_mallocs").asInt());
    }

    @Test
    void theReportHasTheRunsPeaksAndAMapForEach() throws IOException {
        Path file = folder.resolve("out.html");

        JsonNode result = accelport("replay", Samples.trace("boundaries-synthetic"), "--json", "--report", file)
                .json();

        long peak = result.get("peak_reserved").asLong();
        assertThat(Files.readString(file))
                .contains("<dt>Peak reserved<dd>" + ByteSizes.format(peak))
                .containsPattern("data-reserved='[\\d,]*," + peak + ",")
                .contains(". Peak requested</h3>", ". Peak reserved</h3>", "C. End</h3>");
    }

    @Test
    void bothFilesAreWrittenAfterRunningOutOfMemory() throws IOException {
        CommandRun run = accelport(
                "replay",
                Samples.trace("boundaries-synthetic"),
                "--capacity",
                "2GiB",
                "--report",
                folder.resolve("out.html"),
                "--snapshot",
                folder.resolve("out.pickle"));

        assertThat(run.status()).isEqualTo(1);
        assertThat(folder.resolve("out.html")).content().contains("Out of memory at event");
        assertThat(Samples.history(Samples.unpickle(Files.readAllBytes(folder.resolve("out.pickle")))))
                .filteredOn(entry -> entry.get("action").equals("oom"))
                .singleElement()
                .satisfies(entry -> assertThat(entry).containsKey("device_free"));
    }

    @Test
    void anOutputThatWouldDestroyTheInputOrCannotBeWrittenIsRefused() throws IOException {
        Path trace = Files.writeString(folder.resolve("in.trace"), "a 0 512 0\n");
        Path link = Files.createSymbolicLink(folder.resolve("link"), trace);
        Path out = folder.resolve("out");

        assertThat(accelport("replay", trace, "--report", link).refusal()).contains("already reads or writes");
        assertThat(accelport("replay", trace, "--report", out, "--snapshot", out)
                        .refusal())
                .contains("already reads or writes");
        assertThat(accelport("replay", trace, "--report", folder).refusal()).contains("is a folder");
        assertThat(accelport("replay", trace, "--snapshot", out.resolve("x")).refusal())
                .contains("folder does not exist");
        assertThat(trace).hasContent("a 0 512 0\n");
    }
}
