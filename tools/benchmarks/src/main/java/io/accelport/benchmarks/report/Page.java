package io.accelport.benchmarks.report;

import io.accelport.benchmarks.harness.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The table in {@code performance.md}. A run replaces the rows of the benchmarks that it ran, and keeps the rest. */
public final class Page {
    private static final String START = "<!-- Written by tools/benchmarks/run. -->\n";
    private static final String END = "<!-- End of what tools/benchmarks/run writes. -->\n";
    private static final String HEADING = """
            | Benchmark | Work | Accelport | Garbage | Peer | Peer's time | Ratio |
            |---|---|--:|--:|---|--:|--:|
            """;

    private Page() {}

    public static void update(Path docs, Results results) throws IOException {
        Path page = docs.resolve("performance.md");
        String text = Files.readString(page);
        int start = text.indexOf(START);
        int end = text.indexOf(END);
        if (start < 0 || end < start) {
            throw new IOException(page + " lacks the comments that mark the table's place.");
        }
        Map<String, String> table = text.substring(start, end)
                .lines()
                .filter(line -> line.startsWith("| `"))
                .collect(Collectors.toMap(
                        line -> line.split("`", -1)[1], line -> line + "\n", String::concat, LinkedHashMap::new));
        results.benchmarks().forEach((name, rows) -> table.put(name, lines(name, rows)));
        Files.writeString(
                page,
                text.substring(0, start) + START + HEADING + String.join("", table.values()) + "\n"
                        + text.substring(end));
    }

    private static String lines(String name, List<Row> rows) {
        return rows.stream()
                .map(row -> "| `" + name + "` | " + String.join(" | ", Results.figures(row)) + " |\n")
                .collect(Collectors.joining());
    }
}
