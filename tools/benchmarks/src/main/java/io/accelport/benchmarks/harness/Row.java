package io.accelport.benchmarks.harness;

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

    /** Noise only ever adds time, so each side keeps its faster round. */
    public Row bestOfEachSide(Row other) {
        return new Row(work, ours.orIfFaster(other.ours), peer, theirs.orIfFaster(other.theirs), target);
    }
}
