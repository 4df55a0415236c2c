package io.accelport.benchmarks.report;

import io.accelport.benchmarks.harness.Row;
import java.util.List;
import java.util.Locale;

/** An SVG chart of each row's time against what its target allows, on a scale of doublings. */
final class Chart {
    private static final int WIDTH = 1000;
    private static final int TOP = 64;
    private static final int ROW = 20;
    private static final int TARGET_X = 740;
    private static final int DOUBLING = 52;
    private static final int DOUBLINGS = 3;

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    static String of(List<Row> rows) {
        Chart chart = new Chart();
        int bottom = TOP + ROW * rows.size();
        chart.add("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#1f2328">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="16" y="26" font-size="15" font-weight="bold">Accelport's time, as a share of what each target allows</text>
                <text x="16" y="44" fill="#59636e">Left of the line is inside the target.</text>""", WIDTH, bottom + 12);
        for (int i = 0; i < rows.size(); i += 2) {
            chart.add(
                    "<rect x=\"8\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f6f8fa\"/>",
                    TOP + ROW * i, WIDTH - 16, ROW);
        }
        for (int step = -DOUBLINGS; step <= DOUBLINGS; step++) {
            chart.gridLine(step, bottom);
        }
        for (int i = 0; i < rows.size(); i++) {
            chart.bar(rows.get(i), TOP + ROW * i);
        }
        return chart.svg + "</svg>\n";
    }

    private void gridLine(int step, int bottom) {
        int x = TARGET_X + step * DOUBLING;
        String label = step == 0 ? "target" : step < 0 ? "1/" + (1 << -step) : (1 << step) + "x";
        add("<path d=\"M%d %dV%d\" stroke=\"%s\"/>", x, TOP - 4, bottom, step == 0 ? "#1f2328" : "#d1d9e0");
        add("<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", x, TOP - 10, label);
    }

    private void bar(Row row, int y) {
        double doublings = Math.log(row.shareOfAllowedTime()) / Math.log(2);
        double length = Math.max(2, Math.min(Math.abs(doublings), DOUBLINGS) * DOUBLING);
        add(
                "<text x=\"16\" y=\"%d\">%s <tspan fill=\"#59636e\">against %s</tspan></text>",
                y + 14, escape(row.work()), escape(row.peer()));
        add(
                "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"12\" fill=\"%s\"/>",
                doublings < 0 ? TARGET_X - length : TARGET_X, y + 4, length, row.isMet() ? "#0969da" : "#d1570f");
        add("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", WIDTH - 14, y + 14, Results.ratio(row));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for this one method.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
