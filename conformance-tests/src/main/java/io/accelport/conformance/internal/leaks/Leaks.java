package io.accelport.conformance.internal.leaks;

import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.HostMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Repeats activities in ever larger batches, and watches the {@link Gauge}s.
 *
 * <p>A gauge is cleared once a full batch leaves it alone, so a cache that fills up and a JIT compiler that warms up are
 * not leaks. One that keeps growing is put on trial: it must grow by about the same in each of several equal batches, and
 * stand still in equally long pauses between them. Another process on the card, or another thread in this JVM, does not
 * keep step with the batches in that way.
 */
public final class Leaks {
    private static final double FIRST_SCALE = 1.0 / 256;
    private static final double LAST_SCALE = 8;
    private static final int TRIAL_BATCHES = 6;
    private static final int MOST_DISTURBANCES = 4;

    /** An activity whose full batch would take longer gets fewer rounds. */
    private static final long SLOWEST_BATCH_NANOS = 500_000_000;

    /** A driver gets this many times the run's lag, which is 1.5 s, to release things in the background. */
    private static final int GRACE = 75;

    /** Below the size from which the C library maps memory anew. */
    private static final int BALLAST = 60 << 10;

    private final List<Activity> activities = new ArrayList<>();
    private final List<Watch> watches = new ArrayList<>();
    private final Limits limits;
    private final long end;

    private static final class Watch {
        final Gauge gauge;
        long last;
        long growth;

        /** In how many batches in a row it has grown, and by how much. */
        int streak;

        long lost;

        Watch(Gauge gauge) {
            this.gauge = gauge;
        }
    }

    private Leaks(Rig rig, List<Activity> wanted) {
        limits = rig.subject().limits();
        end = System.nanoTime() + 3 * limits.deadline().toNanos();
        for (Activity activity : wanted) {
            long fastest = Long.MAX_VALUE;
            for (int i = 0; i < 2; i++) {
                long start = System.nanoTime();
                activity.round().run();
                fastest = Math.min(fastest, System.nanoTime() - start + 1);
            }
            double rounds = Math.min(activity.rounds(), (double) SLOWEST_BATCH_NANOS / fastest)
                    * limits.effort().share();
            activities.add(new Activity(activity.what(), (int) Math.ceil(rounds), activity.round()));
        }
        Gauge.all(rig).forEach(gauge -> watches.add(new Watch(gauge)));
    }

    /** Checks that nothing grows. */
    public static void expectNone(Rig rig, List<Activity> activities) {
        rig.askForMoreTime();
        Leaks leaks = new Leaks(rig, activities);
        List<Long> ballast = takeUpFreeMemory();
        try {
            leaks.search();
        } finally {
            ballast.forEach(HostMemory::free);
        }
    }

    /** What earlier rules gave back to the C library would otherwise serve a leak without the process growing. */
    private static List<Long> takeUpFreeMemory() {
        List<Long> ballast = new ArrayList<>();
        long before = Gauge.nativeBytes();
        while (before != 0 && Gauge.nativeBytes() == before && ballast.size() < 1 << 14) {
            for (int i = 0; i < 16; i++) {
                ballast.add(HostMemory.allocate(BALLAST, Long.BYTES));
            }
        }
        return ballast;
    }

    private void search() {
        boolean wasFull = false;
        read(false);
        for (double scale = FIRST_SCALE; !watches.isEmpty(); ) {
            boolean full = scale >= 1;
            if (full && !wasFull) {
                read(true);
            }
            wasFull = full;
            run(activities, scale);
            read(full);
            List<Watch> suspects = new ArrayList<>();
            for (Watch watch : List.copyOf(watches)) {
                double floor = watch.gauge.floor() * Math.max(1, scale);
                boolean grew = watch.growth >= floor && (full || watch.gauge.unit() != Gauge.Unit.HEAP_BYTES);
                watch.streak = grew ? watch.streak + 1 : 0;
                watch.lost = grew ? watch.lost + watch.growth : 0;
                if (grew && (scale >= LAST_SCALE || (watch.streak > 1 && watch.lost > watch.gauge.most() / 4))) {
                    suspects.add(watch);
                } else if (full && !grew && (watch.growth > -floor || scale >= LAST_SCALE)) {
                    // A fall is somebody else's doing, and may have hidden a leak.
                    watches.remove(watch);
                }
            }
            for (Watch suspect : suspects) {
                // A leak that stands well clear of the noise needs no large batches.
                boolean plain = suspect.streak > 3 && suspect.growth > 16 * scale * suspect.gauge.floor();
                tryFor(
                        suspect.gauge,
                        Math.min(
                                plain ? Math.min(1, scale / 2) : scale / 2,
                                scale * suspect.gauge.most() / 4 / suspect.growth));
            }
            if (watches.removeAll(suspects)) {
                read(true);
            }
            scale = full || watches.stream().anyMatch(watch -> watch.streak > 0) ? 2 * scale : Math.min(1, 4 * scale);
        }
    }

    private void read(boolean collect) {
        if (collect && watches.stream().anyMatch(watch -> watch.gauge.unit() == Gauge.Unit.HEAP_BYTES)) {
            Gauge.collect();
        }
        for (Watch watch : watches) {
            long now = watch.gauge.reading().getAsLong();
            watch.growth = now - watch.last;
            watch.last = now;
        }
    }

    private void run(List<Activity> some, double scale) {
        for (Activity activity : some) {
            for (int i = rounds(activity, scale); i > 0; i--) {
                activity.round().run();
            }
            if (System.nanoTime() - end > 0) {
                throw Inapplicable.here("The time ran out before the figures came to rest.");
            }
        }
    }

    private static int rounds(Activity activity, double scale) {
        return (int) Math.ceil(activity.rounds() * scale);
    }

    /** Returns only if the gauge is innocent. */
    private void tryFor(Gauge gauge, double scale) {
        long start = read(gauge);
        long before = start;
        long expected = 0;
        int disturbances = 0;
        for (int batches = 0; batches < TRIAL_BATCHES; batches++) {
            long began = System.nanoTime();
            run(activities, scale);
            long after = read(gauge);
            long growth = after - before;
            pause(System.nanoTime() - began);
            before = read(gauge);
            expected = batches == 0 ? growth : expected;
            if (Math.abs(growth) < gauge.floor()) {
                return;
            }
            if (Math.abs(before - after) > expected / 4 || growth < expected / 3 || growth > 3 * expected) {
                if (++disturbances == MOST_DISTURBANCES) {
                    throw Inapplicable.here("Something else keeps changing " + gauge.name() + ".");
                }
                batches = -1;
                start = before;
            }
        }
        // Garbage may hold any resource, until a cleaner gives it back.
        Gauge.collect();
        pause(GRACE * limits.lag().toNanos());
        if (read(gauge) - start >= TRIAL_BATCHES * expected / 3) {
            throw new Violation(
                    "repeated calls to leave nothing behind",
                    gauge.name() + " grew by about " + gauge.format((double) expected) + " in each of " + TRIAL_BATCHES
                            + " batches, and not in the pauses between them" + blame(gauge, scale, expected));
        }
    }

    private String blame(Gauge gauge, double scale, long expected) {
        StringBuilder text = new StringBuilder();
        long before = read(gauge);
        for (Activity activity : activities) {
            run(List.of(activity), scale);
            long growth = read(gauge) - before;
            before += growth;
            if (growth > expected / 2 / activities.size()) {
                text.append(". It grew by " + gauge.format((double) growth) + " in " + rounds(activity, scale)
                        + " rounds of " + activity.what());
            }
        }
        return text.toString();
    }

    private static long read(Gauge gauge) {
        if (gauge.unit() == Gauge.Unit.HEAP_BYTES) {
            Gauge.collect();
        }
        return gauge.reading().getAsLong();
    }

    private static void pause(long nanos) {
        long until = System.nanoTime() + nanos;
        while (until - System.nanoTime() > 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }
}
