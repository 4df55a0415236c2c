package io.accelport.benchmarks.harness;

import java.util.List;

/** One piece of work, as Accelport and a peer did it. */
public record Row(String work, Cost ours, String peer, Cost theirs, Target target) {
    /** Returns the ratio the way round that the target states it. */
    public double ratio() {
        return target.ofSpeed() ? theirs.nanos() / ours.nanos() : ours.nanos() / theirs.nanos();
    }

    /** Returns our time over the time that the target allows. */
    public double shareOfAllowedTime() {
        return target.ofSpeed() ? target.factor() / ratio() : ratio() / target.factor();
    }

    public boolean isMet() {
        // JMH's own few bytes for each iteration round away.
        return shareOfAllowedTime() <= 1 && Math.round(ours.garbage()) <= target.mostGarbage();
    }

    /** Combines several rounds of one piece of work. Each side gets its median round. */
    public static Row medianOf(List<Row> rounds) {
        Row first = rounds.get(0);
        Cost ours = Cost.medianOf(rounds.stream().map(Row::ours).toList());
        Cost theirs = Cost.medianOf(rounds.stream().map(Row::theirs).toList());
        return new Row(first.work, ours, first.peer, theirs, first.target);
    }
}
