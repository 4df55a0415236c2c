package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The release wrote the snapshot, and printed the JSON beside each file. None of those files may ever change. */
class ReleasedFilesTest {
    private static final Path FOLDER =
            Samples.ROOT.resolve("tools/cli/src/test/resources/io/accelport/cli/replay/released");

    @ParameterizedTest
    @ValueSource(strings = {"first.trace", "first.pickle"})
    void aFileOfAnEarlierReleaseOpensAndEveryKeyKeepsItsValue(String name) throws IOException {
        ObjectNode released = (ObjectNode)
                new ObjectMapper().readTree(FOLDER.resolve(name + ".json").toFile());

        JsonNode today = accelport("replay", FOLDER.resolve(name), "--json").json();

        assertThat(today.fieldNames()).toIterable().contains("file", "ns_per_event");
        released.remove(List.of("file", "ns_per_event"));
        assertThat(today.properties()).containsAll(released.properties());
    }
}
