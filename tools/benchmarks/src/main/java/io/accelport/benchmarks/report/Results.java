package io.accelport.benchmarks.report;

import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The rows of a run under their benchmarks' names, and the machine that they come from. */
public record Results(Map<String, List<Row>> benchmarks, String machine) {
    public String text() {
        Grid grid = new Grid("lrrlrrll", "Work", "Accelport", "Garbage", "Peer", "Its time", "Ratio", "Target", "");
        int judged = 0;
        int met = 0;
        for (Row row : benchmarks.values().stream().flatMap(List::stream).toList()) {
            boolean hasTarget = !row.target().equals(Target.NONE);
            judged += hasTarget ? 1 : 0;
            met += hasTarget && row.isMet() ? 1 : 0;
            List<String> cells = new ArrayList<>(figures(row));
            cells.add(row.target().toString());
            cells.add(!hasTarget ? "" : row.isMet() ? "met" : "MISSED");
            grid.add(cells.toArray(String[]::new));
        }
        return grid.text() + "\n" + met + " of " + judged + " targets met on " + machine + "\n";
    }

    static List<String> figures(Row row) {
        double garbage = row.ours().garbage();
        return List.of(
                row.work(),
                time(row.ours().nanos()),
                Double.isNaN(garbage) ? "" : String.format(Locale.ROOT, "%,d B", Math.round(garbage)),
                row.peer(),
                time(row.theirs().nanos()),
                ratio(row));
    }

    private static String ratio(Row row) {
        return String.format(Locale.ROOT, "%.2f%s", row.ratio(), row.target().unit());
    }

    private static String time(double nanos) {
        int thousands = nanos >= 1e6 ? 2 : nanos >= 1e4 ? 1 : 0;
        BigDecimal value = BigDecimal.valueOf(nanos).movePointLeft(3 * thousands);
        return value.round(new MathContext(3)).toPlainString() + " "
                + List.of("ns", "us", "ms").get(thousands);
    }
}
