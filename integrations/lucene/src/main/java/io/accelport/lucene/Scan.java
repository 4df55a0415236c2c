package io.accelport.lucene;

import java.io.IOException;
import java.util.function.DoubleUnaryOperator;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.KnnCollector;
import org.apache.lucene.util.BitSet;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.hnsw.RandomVectorScorer;
import org.jspecify.annotations.Nullable;

/**
 * One search's pass over a segment's vectors, in order. Bounds from the device only let it leave out vectors that the
 * collector would refuse, so a pass can go on without them at any point.
 */
final class Scan {
    /** The collector is asked about its time limit after this many vectors. */
    static final int STEP = 4096;

    private final RandomVectorScorer scorer;
    private final KnnCollector collector;
    private final @Nullable Bits accepted;
    private int next;

    Scan(RandomVectorScorer scorer, KnnCollector collector, @Nullable Bits acceptedOrdinals) {
        this.scorer = scorer;
        this.collector = collector;
        this.accepted = acceptedOrdinals;
    }

    /** Lucene sets the limit just above the number of documents that pass a query's filter. */
    long mostVisits() {
        return collector.visitLimit();
    }

    int position() {
        return next;
    }

    boolean hasMore() {
        return next < scorer.maxOrd() && !collector.earlyTerminated();
    }

    /** Scores every vector that is left. */
    void finish() throws IOException {
        while (hasMore()) {
            int end = next + Math.min(STEP, scorer.maxOrd() - next);
            int allowed = visitsAllowed();
            int visited = 0;
            for (int ordinal = nextAccepted(next, end); ordinal < end && visited < allowed; ) {
                collector.collect(scorer.ordToDoc(ordinal), scorer.score(ordinal));
                visited++;
                ordinal = nextAccepted(ordinal + 1, end);
            }
            advance(end, visited);
        }
    }

    /**
     * Passes the next vectors, and scores those whose bound is competitive.
     *
     * @param leastBound gives the bound below which a vector cannot reach a score
     */
    void step(float[] bounds, int count, DoubleUnaryOperator leastBound) throws IOException {
        int first = next;
        int allowed = visitsAllowed();
        int visited = accepted == null ? Math.min(count, allowed) : 0;
        int end = visited;
        for (; accepted != null && end < count && visited < allowed; end++) {
            visited += accepted.get(first + end) ? 1 : 0;
        }
        float least = least(leastBound);
        for (int i = skipBelow(least, bounds, 0, end); i < end; i = skipBelow(least, bounds, i + 1, end)) {
            if (accepted == null || accepted.get(first + i)) {
                collector.collect(scorer.ordToDoc(first + i), scorer.score(first + i));
                least = least(leastBound);
            }
        }
        advance(first + count, visited);
    }

    /** Nothing is below NaN and NaN is below nothing, so either makes a vector a candidate. */
    private static int skipBelow(float least, float[] bounds, int from, int end) {
        int i = from;
        while (i < end && bounds[i] < least) {
            i++;
        }
        return i;
    }

    private float least(DoubleUnaryOperator leastBound) {
        return Math.nextDown((float) leastBound.applyAsDouble(collector.minCompetitiveSimilarity()));
    }

    private int nextAccepted(int from, int end) {
        if (accepted instanceof BitSet set) {
            return from < end ? set.nextSetBit(from, end) : DocIdSetIterator.NO_MORE_DOCS;
        }
        int ordinal = from;
        while (accepted != null && ordinal < end && !accepted.get(ordinal)) {
            ordinal++;
        }
        return ordinal;
    }

    private int visitsAllowed() {
        return (int) Math.min(STEP, collector.visitLimit() - collector.visitedCount());
    }

    private void advance(int end, int visited) {
        next = end;
        if (visited > 0) {
            collector.incVisitedCount(visited);
        }
    }
}
