package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.StreamCache;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A device's streams. A closed one is <em>draining</em> until its work has finished, and only then <em>idle</em> and
 * handed out again. Both kinds are bounded. This object's monitor guards the queues, and is never held during a driver
 * call.
 */
public final class StreamPool {
    /** For each priority. Beyond it, the stream that has been idle longest is destroyed. */
    static final int MOST_IDLE = 32;

    /** A driver cannot destroy a stream that has work, so beyond this a new stream waits for the oldest. */
    static final int MOST_DRAINING = 1024;

    /** One call stops asking about draining streams after this many that are still busy. */
    private static final int MOST_BUSY_QUERIES = 2;

    private record Closed(DriverStream stream, StreamPriority priority) {}

    private final DeviceContext context;
    private final DeviceDriver driver;
    private final DriverStream defaultDriverStream;
    private final Map<StreamPriority, Deque<DriverStream>> idle = new EnumMap<>(StreamPriority.class);
    private final Deque<Closed> draining = new ArrayDeque<>();
    private final Set<Long> created = ConcurrentHashMap.newKeySet();

    /** Linked, because a hash table that a burst made large stays slow to go through. */
    private final Map<Long, DriverStream> byHandle = Collections.synchronizedMap(new LinkedHashMap<>());

    private final Set<Long> borrowed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger lastNumber = new AtomicInteger();

    StreamPool(DeviceContext context) {
        this.context = context;
        driver = context.driver();
        long handle = driver.call(backend -> backend.streams().defaultStream(driver.ordinal()));
        defaultDriverStream = newDriverStream(handle, context.allocator().cacheFor(handle), false);
        defaultDriverStream.checkout().expose();
        for (StreamPriority priority : StreamPriority.values()) {
            idle.put(priority, new ArrayDeque<>());
        }
    }

    public DriverStream defaultDriverStream() {
        return defaultDriverStream;
    }

    /** Takes the idle stream that was given back last, whose cache is the warmest, or creates one. */
    public DriverStream take(StreamPriority priority) {
        Objects.requireNonNull(priority, "priority");
        driver.checkUsable();
        collectDrained(MOST_BUSY_QUERIES);
        Closed oldest = pollDraining(MOST_DRAINING);
        if (oldest != null) {
            try {
                oldest.stream().synchronize();
            } finally {
                file(oldest);
            }
        }
        for (DriverStream stream = pollIdle(priority); stream != null; stream = pollIdle(priority)) {
            // The allocator may have recorded an event on it since it went idle.
            if (isIdle(stream)) {
                return stream;
            }
            addDraining(new Closed(stream, priority));
        }
        long handle = driver.keep(backend -> backend.streams().createStream(driver.ordinal(), priority), created::add);
        return newDriverStream(handle, context.allocator().cacheForNew(handle), true);
    }

    /** Takes a stream back without waiting for it. Nobody may queue work on it afterwards. */
    public void giveBack(DriverStream stream, StreamPriority priority) {
        collectDrained(MOST_BUSY_QUERIES);
        file(new Closed(stream, priority));
    }

    /** Asks about every draining stream, for a caller that has just waited or is giving memory back. */
    public void collectDrained() {
        collectDrained(Integer.MAX_VALUE);
    }

    private void collectDrained(int mostBusy) {
        int busy = 0;
        for (int left = drainingCount(); left > 0 && busy < mostBusy; left--) {
            Closed next = pollDraining(1);
            if (next == null) {
                return;
            }
            busy += file(next) ? 0 : 1;
        }
    }

    /** Puts a closed stream among the idle or the draining ones, and tells whether it is idle. */
    private boolean file(Closed closed) {
        if (!isIdle(closed.stream())) {
            addDraining(closed);
            return false;
        }
        closed.stream().endCheckout();
        DriverStream surplus = addIdle(closed);
        if (surplus != null) {
            destroy(surplus);
        }
        return true;
    }

    /** A stream that cannot be asked counts as busy, so that a fault in one request's stream fails no other request. */
    private static boolean isIdle(DriverStream stream) {
        try {
            return stream.isIdle();
        } catch (RuntimeException unknown) {
            return false;
        }
    }

    private void destroy(DriverStream stream) {
        byHandle.remove(stream.handle());
        try (Cleanup cleanup = new Cleanup(stream)) {
            cleanup.attempt(() -> stream.retire(context.allocator()::park));
            cleanup.attempt(() -> destroy(stream.handle()));
        }
    }

    private void destroy(long handle) {
        driver.run(backend -> {
            // First, since the driver may give the handle to another thread's new stream at once.
            if (created.remove(handle)) {
                try {
                    backend.streams().destroyStream(driver.ordinal(), handle);
                } catch (RuntimeException e) {
                    created.add(handle);
                    throw e;
                }
            }
        });
    }

    private synchronized @Nullable DriverStream pollIdle(StreamPriority priority) {
        return idleOf(priority).pollFirst();
    }

    /** Returns a stream that there is no more room for. */
    private synchronized @Nullable DriverStream addIdle(Closed closed) {
        Deque<DriverStream> streams = idleOf(closed.priority());
        streams.addFirst(closed.stream());
        return streams.size() > MOST_IDLE ? streams.removeLast() : null;
    }

    private synchronized @Nullable Closed pollDraining(int ifAtLeast) {
        return draining.size() >= ifAtLeast ? draining.removeFirst() : null;
    }

    private synchronized void addDraining(Closed closed) {
        draining.addLast(closed);
    }

    /** Returns how many closed streams were still busy when last asked. */
    public synchronized int drainingCount() {
        return draining.size();
    }

    public synchronized int idleCount() {
        return idle.values().stream().mapToInt(Deque::size).sum();
    }

    /** Returns how many streams were created and not yet destroyed: open, draining or idle. */
    public int createdCount() {
        return created.size();
    }

    /** Returns the driver stream for a foreign handle, which is the default one if the handle is another name for that. */
    public DriverStream borrow(long handle) {
        driver.checkUsable();
        long meant = driver.ask(backend -> backend.streams().resolveStream(driver.ordinal(), handle));
        if (meant != handle && meant == defaultDriverStream.handle()) {
            return defaultDriverStream;
        }
        if (meant == defaultDriverStream.handle() || created.contains(meant) || !borrowed.add(meant)) {
            throw new BadArgumentException("Stream 0x" + Long.toHexString(handle) + " of " + driver.id()
                    + " cannot be borrowed: it is the default stream, one of ours, or borrowed already.");
        }
        DriverStream stream = newDriverStream(meant, context.allocator().cacheFor(meant), true);
        stream.checkout().expose();
        return stream;
    }

    private DriverStream newDriverStream(long handle, StreamCache cache, boolean mayRetire) {
        DriverStream stream = new DriverStream(context, handle, cache, lastNumber.getAndIncrement(), mayRetire);
        cache.follow(stream.progress());
        byHandle.put(handle, stream);
        return stream;
    }

    /** Returns the stream with this handle. One that has retired has no work left, so the default stream stands in. */
    public DriverStream byHandle(long handle) {
        return byHandle.getOrDefault(handle, defaultDriverStream);
    }

    /** Waits for a borrowed stream, after which the driver never hears of its handle from us again. */
    public void endBorrowing(DriverStream stream) {
        try {
            Cleanup.unlessGone(stream::synchronize);
        } finally {
            if (stream != defaultDriverStream) {
                try {
                    stream.retire(context.allocator()::forget);
                    reapAll(stream);
                } finally {
                    byHandle.remove(stream.handle());
                    borrowed.remove(stream.handle());
                }
            }
        }
    }

    /** Some drivers read an event's stream when the event is queried, and the lender may be about to destroy it. */
    private static void reapAll(DriverStream retired) {
        retired.pending().reap();
        if (!retired.pending().isEmpty()) {
            // Another thread recorded an event just before the stream retired.
            Cleanup.unlessGone(retired::synchronize);
            retired.pending().reap();
        }
    }

    /** Creates a stream that stays out of the pool, and that no wait for the device includes. */
    public DriverStream createPrivate() {
        long handle = driver.keep(
                backend -> backend.streams().createStream(driver.ordinal(), StreamPriority.NORMAL), created::add);
        return new DriverStream(
                context, handle, context.allocator().cacheFor(handle), lastNumber.getAndIncrement(), true);
    }

    /** Destroys a private stream, which has no work. */
    public void destroyPrivate(DriverStream stream) {
        try (Cleanup cleanup = new Cleanup(stream)) {
            cleanup.attempt(() -> stream.retire(context.allocator()::forget));
            cleanup.attempt(() -> destroy(stream.handle()));
        }
    }

    /** Returns the seats of all streams but the private ones. */
    public List<LaunchSeat> launchSeats() {
        return List.copyOf(byHandle.values()).stream()
                .map(stream -> stream.checkout().launchSeat())
                .toList();
    }

    /** Waits for one stream after another. */
    void awaitEach() {
        for (DriverStream stream : List.copyOf(byHandle.values())) {
            if (stream.pin()) {
                try {
                    stream.synchronize();
                } finally {
                    stream.unpin();
                }
            }
        }
    }

    /** Runs a wait for the whole device, and notes what that says about each stream. */
    void awaitAll(Runnable wait) {
        List<DriverStream> streams = List.copyOf(byHandle.values());
        long[] sealed =
                streams.stream().mapToLong(stream -> stream.progress().seal()).toArray();
        streams.forEach(DriverStream::passWaitsForOtherDevices);
        wait.run();
        for (int i = 0; i < sealed.length; i++) {
            streams.get(i).progress().finishedThrough(sealed[i]);
        }
    }

    void release(Cleanup cleanup) {
        List.copyOf(created).forEach(handle -> cleanup.attempt(() -> destroy(handle)));
    }

    private Deque<DriverStream> idleOf(StreamPriority priority) {
        return Objects.requireNonNull(idle.get(priority));
    }
}
