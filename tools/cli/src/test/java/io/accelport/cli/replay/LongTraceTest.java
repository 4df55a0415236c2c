package io.accelport.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.accelport.cli.Main;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LongTraceTest {
    private static final int LIVE = 1000;
    private static final int ALLOCATIONS = 5_000_000 + LIVE / 2;

    /** The heap is a quarter of what is promised, and smaller than the events even in their packed form. */
    @Test
    void tenMillionEventsFromAPipeRunTwiceInASmallHeap(@TempDir Path folder) throws IOException, InterruptedException {
        Path temporary = Files.createDirectory(folder.resolve("temporary"));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "replay",
                        "-",
                        "--passes",
                        "2",
                        "--json")
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile())
                .start();
        try {
            try (Writer trace = process.outputWriter(StandardCharsets.US_ASCII)) {
                for (int id = 0; id < ALLOCATIONS; id++) {
                    trace.write((id < LIVE ? "a " : "f " + (id - LIVE) + "\na ") + id + " 4000 0\n");
                }
            }
            assertThat(process.waitFor())
                    .as(Files.readString(folder.resolve("err")))
                    .isZero();
        } finally {
            process.destroy();
        }

        JsonNode result = new ObjectMapper().readTree(folder.resolve("out").toFile());
        assertThat(result.get("events").asLong()).isEqualTo(10_000_000);
        assertThat(result.get("peak_requested").asLong()).isEqualTo(LIVE * 4000);
        assertThat(result.get("page_maps")).hasSize(2);
        assertThat(temporary).isEmptyDirectory();
    }
}
