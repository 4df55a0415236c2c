package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class OracleReplayTest {
    @TestFactory
    Stream<DynamicTest> theCommandGivesPyTorchsResultInEveryColumn() throws IOException {
        List<List<String>> table = Files.readAllLines(Samples.ORACLE.resolve("expected.tsv")).stream()
                .map(line -> List.of(line.split("\t")))
                .toList();
        assertThat(table).hasSize(1 + 105);
        return table.stream()
                .skip(1)
                .map(row -> DynamicTest.dynamicTest(row.get(0) + " " + row.get(1), () -> check(table.get(0), row)));
    }

    private static void check(List<String> columns, List<String> row) {
        String settings = row.get(2).equals("-") ? "" : row.get(2);

        CommandRun run = accelport(
                "replay",
                Samples.trace(row.get(0)),
                "--json",
                "--settings",
                settings,
                "--capacity",
                row.get(3),
                "--fraction",
                row.get(4));

        JsonNode result = run.json();
        for (int i = columns.indexOf("peak_requested"); i <= columns.indexOf("address_hash"); i++) {
            assertThat(result.get(columns.get(i)).asText()).as(columns.get(i)).isEqualTo(row.get(i));
        }
        assertThat(run.status()).isEqualTo(row.get(columns.indexOf("oom_event")).equals("-1") ? 0 : 1);
    }
}
