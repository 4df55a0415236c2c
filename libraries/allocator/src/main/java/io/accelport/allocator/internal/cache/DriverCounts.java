package io.accelport.allocator.internal.cache;

import io.accelport.allocator.MemoryStats.PooledStat;
import io.accelport.allocator.MemoryStats.Stat;
import java.util.Arrays;
import java.util.List;

/** The statistics that change only when the driver is called. Its monitor is taken last, under any other lock. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each count.
final class DriverCounts {
    enum Count {
        ALLOCATIONS,
        FREES,
        PAGE_MAPS,
        RETRIES,
        OUT_OF_MEMORY,
        SYNCHRONIZATIONS
    }

    record Totals(PooledStat reservedBytes, PooledStat segments, Stat oversizeSegments, List<Long> counts) {
        long count(Count count) {
            return counts.get(count.ordinal());
        }
    }

    private final PooledGauge reserved = new PooledGauge(new Gauge(), new Gauge(), new Gauge());
    private final PooledGauge segments = new PooledGauge(new Gauge(), new Gauge(), new Gauge());
    private final Gauge oversize = new Gauge();
    private final long[] counts = new long[Count.values().length];

    void count(Count count) {
        count(count, 1);
    }

    synchronized void count(Count count, long times) {
        counts[count.ordinal()] += times;
    }

    synchronized void changeReserved(BlockPool pool, long bytes) {
        reserved.change(pool.isSmall, bytes);
    }

    /** Counts a plain segment in (1) or out (-1). */
    synchronized void changeSegments(Segment segment, int sign) {
        reserved.change(segment.pool.isSmall, sign * segment.size);
        segments.change(segment.pool.isSmall, sign);
        oversize.change(segment.oversize ? sign : 0);
        counts[(sign > 0 ? Count.ALLOCATIONS : Count.FREES).ordinal()]++;
    }

    /** Returns a number that changes whenever memory is taken from the driver. */
    synchronized long growth() {
        return reserved.all().added;
    }

    synchronized long reservedBytes() {
        return reserved.all().current;
    }

    synchronized Totals totals() {
        return new Totals(
                reserved.stat(),
                segments.stat(),
                oversize.stat(),
                Arrays.stream(counts).boxed().toList());
    }

    synchronized void resetPeaks() {
        gauges().forEach(gauge -> gauge.peak = gauge.current);
    }

    synchronized void resetTotals() {
        Arrays.fill(counts, 0);
        for (Gauge gauge : gauges()) {
            gauge.added = 0;
            gauge.removed = 0;
        }
    }

    private List<Gauge> gauges() {
        return List.of(
                reserved.all(),
                reserved.small(),
                reserved.large(),
                segments.all(),
                segments.small(),
                segments.large(),
                oversize);
    }

    private record PooledGauge(Gauge all, Gauge small, Gauge large) {
        void change(boolean isSmall, long amount) {
            all.change(amount);
            (isSmall ? small : large).change(amount);
        }

        PooledStat stat() {
            return Statistics.Pooled.of(all.stat(), small.stat(), large.stat());
        }
    }

    private static final class Gauge {
        long current;
        long peak;
        long added;
        long removed;

        void change(long amount) {
            current += amount;
            peak = Math.max(peak, current);
            added += Math.max(amount, 0);
            removed += Math.max(-amount, 0);
        }

        Stat stat() {
            return new Statistics.Value(current, peak, added, removed);
        }
    }
}
