package io.accelport.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A table for a terminal. */
public final class Grid {
    private final String alignment;
    private final List<List<String>> rows = new ArrayList<>();

    /** The alignment has an {@code l} or an {@code r} for each column. */
    public Grid(String alignment, String... headings) {
        this.alignment = alignment;
        rows.add(List.of(headings));
    }

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    public String text() {
        int[] widths = new int[alignment.length()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                line.add(alignment.charAt(column) == 'r' ? padding + cell : cell + padding);
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
