package io.accelport.runtime.internal.driver;

import io.accelport.runtime.internal.timeline.Span;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Times one device's work for a timeline, with an event before and after each call. Later calls read the finished events
 * and give them back, so recording never waits for the device. All streams are measured from one reference event, so their
 * times can be compared. A driver's failure here costs a span its times, and never fails the user's call.
 */
final class DeviceClock {
    /** Each has two events. Calls beyond it go untimed until some work has finished. */
    static final int MOST_UNFINISHED = 4096;

    /** Drivers give milliseconds as a float, which is exact to 0.1 microseconds up to this far from the reference. */
    private static final long REFERENCE_NANOS = 1_000_000_000;

    private final DeviceContext context;
    private final int number;
    private final ReentrantLock lock = new ReentrantLock();

    /** Every timing that holds events. */
    private final Set<Timing> unfinished = new HashSet<>();

    /** Those whose call has ended, in the order of their stream. No queue is empty. */
    private final Map<DriverStream, Deque<Timing>> queued = new HashMap<>();

    private @Nullable DriverEvent reference;
    private long referenceTime;
    private boolean closed;
    private boolean warned;

    static final class Timing {
        private final Span span;
        private final DriverStream stream;
        private final DriverEvent start;
        private @Nullable DriverEvent end;

        private Timing(Span span, DriverStream stream, DriverEvent start) {
            this.span = span;
            this.stream = stream;
            this.start = start;
        }
    }

    DeviceClock(DeviceContext context, int number) {
        this.context = context;
        this.number = number;
    }

    /** Marks the start of a span's work, unless the bound is reached or the stream may be capturing. */
    @Nullable
    Timing begin(Span span, DriverStream stream) {
        return this.<@Nullable Timing>locked(() -> {
            collect(stream);
            if (unfinished.size() >= MOST_UNFINISHED) {
                collectAll();
            }
            DriverEvent start = closed || unfinished.size() >= MOST_UNFINISHED ? null : mark(stream);
            if (start == null) {
                return null;
            }
            Timing timing = new Timing(span, stream, start);
            unfinished.add(timing);
            return timing;
        });
    }

    /** Marks the end of the work, or else gives the timing up. */
    void end(Timing timing, boolean mark) {
        locked(() -> {
            timing.end = mark && !closed ? mark(timing.stream) : null;
            if (timing.end == null) {
                release(timing);
            } else {
                queued.computeIfAbsent(timing.stream, unused -> new ArrayDeque<>())
                        .add(timing);
            }
            return true;
        });
    }

    private @Nullable DriverEvent mark(DriverStream stream) {
        // Native code that captures a stream routes its allocations, and a captured event can never be queried.
        if (stream.checkout().isExposed() && context.allocator().privatePools().isRouting()) {
            return null;
        }
        try {
            return context.events().record(stream.handle(), true);
        } catch (AccelportException e) {
            warnOnce(e);
            return null;
        }
    }

    /** Blocks until the work of the calls that have ended is timed. Other threads go on recording meanwhile. */
    void await() {
        for (DriverStream stream : locked(this::collectAll)) {
            if (stream.pin()) {
                try {
                    stream.synchronize();
                } catch (AccelportException e) {
                    // The timeline of a failed device is still worth having.
                } finally {
                    stream.unpin();
                }
            }
        }
        locked(this::collectAll);
    }

    /** Times the work that has finished, and gives every event back without waiting. */
    void close() {
        locked(() -> {
            closed = true;
            collectAll();
            queued.clear();
            List.copyOf(unfinished).forEach(this::release);
            setReference(null, 0);
            return true;
        });
    }

    /** The gate comes first: a thread that waited there with the lock would hold up the calls that a swap waits for. */
    private <R extends @Nullable Object> R locked(Supplier<R> step) {
        Supplier<R> underLock = () -> {
            lock.lock();
            try {
                return step.get();
            } finally {
                lock.unlock();
            }
        };
        try {
            return context.backendResources().gate().<R>inScope(generation -> underLock.get());
        } catch (BackendGoneException nothingLeftToWaitFor) {
            return underLock.get();
        }
    }

    /** Returns the streams that still have work to time. */
    private List<DriverStream> collectAll() {
        List.copyOf(queued.keySet()).forEach(this::collect);
        return List.copyOf(queued.keySet());
    }

    private void collect(DriverStream stream) {
        Deque<Timing> timings = queued.get(stream);
        while (timings != null && !timings.isEmpty()) {
            Timing oldest = timings.getFirst();
            try {
                if (!Objects.requireNonNull(oldest.end).isFinished()) {
                    return;
                }
                read(oldest, oldest.end);
            } catch (AccelportException e) {
                warnOnce(e);
            }
            release(timings.removeFirst());
        }
        queued.remove(stream);
    }

    private void read(Timing timing, DriverEvent end) {
        DriverEvent from = reference;
        long startTime = from == null ? 0 : referenceTime + signedNanos(from, timing.start);
        long endTime = startTime + Math.max(0, nanos(timing.start, end));
        DriverStream stream = timing.stream;
        String name = stream == context.driverStreams().defaultDriverStream()
                ? "default stream"
                : "stream 0x" + Long.toHexString(stream.handle());
        Span.Track track = new Span.Track(number, context.driver().id().toString(), name);
        timing.span.ran(new Span.Work(track, startTime, endTime));
        if (from == null || endTime - referenceTime > REFERENCE_NANOS) {
            timing.end = null;
            setReference(end, endTime);
        }
    }

    /** Either event may be the earlier one, and not every driver measures backwards. */
    private long signedNanos(DriverEvent from, DriverEvent to) {
        try {
            long forwards = nanos(from, to);
            return forwards != 0 ? forwards : -nanos(to, from);
        } catch (BadArgumentException | DriverException backwards) {
            return -nanos(to, from);
        }
    }

    private long nanos(DriverEvent from, DriverEvent to) {
        DeviceDriver driver = context.driver();
        return driver.call(backend -> backend.streams().elapsedNanos(driver.ordinal(), from.handle(), to.handle()));
    }

    private void setReference(@Nullable DriverEvent event, long time) {
        if (reference != null) {
            reference.recycle();
        }
        reference = event;
        referenceTime = time;
    }

    private void release(Timing timing) {
        if (unfinished.remove(timing)) {
            timing.start.recycle();
            if (timing.end != null) {
                timing.end.recycle();
            }
        }
    }

    private void warnOnce(AccelportException failure) {
        if (!warned) {
            warned = true;
            LoggerFactory.getLogger(DeviceClock.class)
                    .warn(
                            "The timeline lacks some times of {}: {}",
                            context.driver().id(),
                            failure.getMessage());
        }
    }
}
