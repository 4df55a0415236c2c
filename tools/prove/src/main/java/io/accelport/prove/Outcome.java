package io.accelport.prove;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a step found.
 *
 * @param rows a table for the report, with its heading first, or nothing
 */
record Outcome(Result result, String detail, List<List<String>> rows) {
    enum Result {
        PASSED,
        FAILED,
        SKIPPED,
        /** The step has no right answer, and only tells what happened. */
        OBSERVED
    }

    /** A compiler's log can be far longer than a report should be. */
    private static final int LONGEST_TEXT = 1500;

    static Outcome passed(String detail) {
        return new Outcome(Result.PASSED, detail, List.of());
    }

    static Outcome failed(String detail) {
        return new Outcome(Result.FAILED, detail, List.of());
    }

    static Outcome skipped(String detail) {
        return new Outcome(Result.SKIPPED, detail, List.of());
    }

    static Outcome observed(String detail) {
        return new Outcome(Result.OBSERVED, detail, List.of());
    }

    Outcome with(List<List<String>> table) {
        return new Outcome(result, detail, table);
    }

    /** A file carries the outcome out of the step's JVM, because drivers print to both of its streams. */
    void writeTo(Path file) throws IOException {
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
            out.writeUTF(result.name());
            out.writeUTF(shortened(detail));
            out.writeInt(rows.size());
            for (List<String> row : rows) {
                out.writeInt(row.size());
                for (String cell : row) {
                    out.writeUTF(shortened(cell));
                }
            }
        }
    }

    static Outcome readFrom(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
            Outcome outcome = new Outcome(Result.valueOf(in.readUTF()), in.readUTF(), new ArrayList<>());
            for (int rows = in.readInt(); rows > 0; rows--) {
                List<String> row = new ArrayList<>();
                for (int cells = in.readInt(); cells > 0; cells--) {
                    row.add(in.readUTF());
                }
                outcome.rows.add(row);
            }
            return outcome;
        }
    }

    static String shortened(String text) {
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    }
}
