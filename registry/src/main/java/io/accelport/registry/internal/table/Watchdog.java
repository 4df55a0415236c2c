package io.accelport.registry.internal.table;

import io.accelport.spi.internal.CoreThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Logs each wait that lasts, again and again. It has a thread of its own, because a thread in a driver cannot log. */
public final class Watchdog implements AutoCloseable {
    private static final int MOST_NAMED = 10;
    private static final int CHECKS_PER_PERIOD = 5;
    private static final int SLOTS = 32;

    /** Keeps each slot on a cache line of its own. */
    private static final int SPACING = 16;

    private final long periodNanos;

    /** Most waits are short, and find their thread's slot empty. That takes one atomic step, and the set five. */
    private final AtomicReferenceArray<@Nullable Wait> slots = new AtomicReferenceArray<>(SLOTS * SPACING);

    private final Set<Wait> others = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    public Watchdog(Duration period) {
        periodNanos = TimeUnit.NANOSECONDS.convert(period);
    }

    static Watchdog silent() {
        Watchdog watchdog = new Watchdog(Duration.ZERO);
        watchdog.close();
        return watchdog;
    }

    /** Watches the calling thread while it waits. The text completes "has waited for". */
    public void during(Supplier<String> subject, Runnable waiting) {
        Wait wait = begin(Thread.currentThread(), subject);
        try {
            waiting.run();
        } finally {
            wait.end();
        }
    }

    /** Watches a wait until it is ended. The waiter is a thread, or else a text that names it. */
    public Wait begin(Object waiter, Supplier<String> subject) {
        Wait wait = new Wait(waiter, subject);
        if (!closed && wait.enter() && !running.get() && running.compareAndSet(false, true)) {
            CoreThreads.start("accelport-watchdog", this::run);
        }
        return wait;
    }

    /** Describes the present waits, the longest first. */
    public String describeWaits() {
        return describe(waits());
    }

    private List<Wait> waits() {
        List<Wait> waits = new ArrayList<>(others);
        for (int slot = 0; slot < slots.length(); slot += SPACING) {
            Wait wait = slots.get(slot);
            if (wait != null) {
                waits.add(wait);
            }
        }
        return waits;
    }

    private static String describe(List<Wait> waits) {
        long now = System.nanoTime();
        return waits.stream()
                        .sorted(Comparator.comparingLong(wait -> wait.start - now))
                        .limit(MOST_NAMED)
                        .map(wait -> wait.describe(now))
                        .collect(Collectors.joining(" "))
                + (waits.size() > MOST_NAMED ? " There are " + (waits.size() - MOST_NAMED) + " more waits." : "");
    }

    private void run() {
        thread = Thread.currentThread();
        do {
            do {
                Thread.interrupted();
                LockSupport.parkNanos(closed ? 0 : periodNanos / CHECKS_PER_PERIOD);
                report();
            } while (!closed && !waits().isEmpty());
            running.set(false);
        } while (!closed && !waits().isEmpty() && running.compareAndSet(false, true));
    }

    private void report() {
        long now = System.nanoTime();
        List<Wait> due = waits().stream()
                .filter(wait -> now - wait.lastReport >= periodNanos)
                .toList();
        if (!due.isEmpty() && !closed) {
            due.forEach(wait -> wait.lastReport = now);
            LoggerFactory.getLogger(Watchdog.class).warn("{}", describe(due));
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    /** One wait. */
    public final class Wait {
        private final Object waiter;
        private final Supplier<String> subject;
        private final long start = System.nanoTime();
        private final int slot = ((int) Thread.currentThread().getId() & (SLOTS - 1)) * SPACING;
        private long lastReport = start;

        private Wait(Object waiter, Supplier<String> subject) {
            this.waiter = waiter;
            this.subject = subject;
        }

        private boolean enter() {
            return slots.compareAndSet(slot, null, this) || others.add(this);
        }

        public void end() {
            if (slots.get(slot) == this) {
                slots.lazySet(slot, null);
            } else {
                others.remove(this);
            }
        }

        private String describe(long now) {
            return String.format(
                    Locale.ROOT,
                    "%s has waited %.1f s for %s.",
                    waiter instanceof Thread waiting ? "Thread '" + waiting.getName() + "'" : waiter,
                    (now - start) / 1e9,
                    subject.get());
        }
    }
}
