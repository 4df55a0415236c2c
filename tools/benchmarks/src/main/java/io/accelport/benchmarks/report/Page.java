package io.accelport.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The part of {@code performance.md} that a run writes, and its chart. */
public final class Page {
    private static final String START = "<!-- Written by tools/benchmarks/run. -->\n";
    private static final String END = "<!-- End of what tools/benchmarks/run writes. -->\n";

    private Page() {}

    public static void update(Path docs, Results results) throws IOException {
        Path page = docs.resolve("performance.md");
        String text = Files.readString(page);
        int start = text.indexOf(START);
        int end = text.indexOf(END);
        if (start < 0 || end < start) {
            throw new IOException(page + " lacks the comments that mark the table's place.");
        }
        Files.writeString(page, text.substring(0, start) + START + results.markdown() + "\n" + text.substring(end));
        Files.writeString(
                Files.createDirectories(docs.resolve("images")).resolve("performance.svg"), Chart.of(results.judged()));
    }
}
