package io.accelport.benchmarks.report;

import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** The rows of a run, and the machine that they come from. */
public record Results(List<Row> rows, String machine) {
    public String text() {
        return grid("MISSED").text() + "\n" + summary() + "\n";
    }

    String markdown() {
        return summary() + "\n\n"
                + grid("**missed**").markdown().replace(">=", "≥").replace("<=", "≤");
    }

    List<Row> judged() {
        return rows.stream().filter(row -> !row.target().equals(Target.NONE)).toList();
    }

    static String ratio(Row row) {
        return String.format(Locale.ROOT, "%.2f%s", row.ratio(), row.target().unit());
    }

    private String summary() {
        return judged().stream().filter(Row::isMet).count() + " of " + judged().size() + " targets met on " + machine;
    }

    private Grid grid(String missed) {
        Grid grid = new Grid("lrrlrrll", "Work", "Accelport", "Garbage", "Peer", "Its time", "Ratio", "Target", "");
        for (Row row : rows) {
            double garbage = row.ours().garbage();
            grid.add(
                    row.work(),
                    time(row.ours().nanos()),
                    Double.isNaN(garbage) ? "" : String.format(Locale.ROOT, "%,d B", Math.round(garbage)),
                    row.peer(),
                    time(row.theirs().nanos()),
                    ratio(row),
                    row.target().toString(),
                    row.target().equals(Target.NONE) ? "" : row.isMet() ? "met" : missed);
        }
        return grid;
    }

    private static String time(double nanos) {
        int thousands = nanos >= 1e6 ? 2 : nanos >= 1e4 ? 1 : 0;
        BigDecimal value = BigDecimal.valueOf(nanos).movePointLeft(3 * thousands);
        return value.round(new MathContext(3)).toPlainString() + " "
                + List.of("ns", "us", "ms").get(thousands);
    }
}
