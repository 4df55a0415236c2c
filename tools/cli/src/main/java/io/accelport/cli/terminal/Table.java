package io.accelport.cli.terminal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Rows of aligned columns under a heading. A cell always stays on its line. */
public final class Table {
    private static final String GAP = "  ";

    private final List<List<String>> rows = new ArrayList<>();
    private final BitSet rightAligned = new BitSet();
    private final int[] widths;

    /** With nothing but empty headings, the heading line is left out. */
    public Table(String... headings) {
        widths = new int[headings.length];
        if (!String.join("", headings).isEmpty()) {
            row((Object[]) headings);
        }
    }

    /** Aligns columns of numbers, counted from 0. */
    public Table alignRight(int... columns) {
        Arrays.stream(columns).forEach(rightAligned::set);
        return this;
    }

    public Table row(Object... cells) {
        if (cells.length != widths.length) {
            throw new IllegalArgumentException(cells.length + " cells for " + widths.length + " columns");
        }
        List<String> row = Arrays.stream(cells)
                .map(cell -> Text.oneLine(String.valueOf(cell)))
                .toList();
        Arrays.setAll(widths, column -> Math.max(widths[column], width(row.get(column))));
        rows.add(row);
        return this;
    }

    List<String> lines() {
        return rows.stream().map(this::line).toList();
    }

    private String line(List<String> row) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            String padding = " ".repeat(widths[column] - width(cell));
            line.append(rightAligned.get(column) ? padding + cell : cell + padding)
                    .append(GAP);
        }
        return line.toString().stripTrailing();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
