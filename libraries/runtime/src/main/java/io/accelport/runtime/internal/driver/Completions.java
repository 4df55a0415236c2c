package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.table.Watchdog;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/** The streams of one backend that have {@link PendingWork}, and what is left of that when the backend closes. */
public final class Completions {
    private static final int STREAMS_PER_TURN = 8;

    private final CoreServices services;
    private final Poller poller = new Poller();
    private final QueuedDownloads downloads = new QueuedDownloads();
    private final AtomicIntegerArray futures;

    /** The stream that has waited longest for its turn comes first. Its monitor guards the fields below as well. */
    private final Set<PendingWork> busy = new LinkedHashSet<>();

    /** Releases whose events cannot be asked about, which wait for the backend to close. */
    private final List<Runnable> stranded = new ArrayList<>();

    private @Nullable String abandonedBecause;
    private boolean released;

    Completions(CoreServices services, int deviceCount) {
        this.services = services;
        this.futures = new AtomicIntegerArray(deviceCount);
    }

    Callbacks callbacks() {
        return services.callbacks();
    }

    Watchdog watchdog() {
        return services.watchdog();
    }

    Poller poller() {
        return poller;
    }

    public QueuedDownloads downloads() {
        return downloads;
    }

    public int pendingFutures(int device) {
        return futures.get(device);
    }

    void countFutures(DeviceDriver driver, int change) {
        futures.addAndGet(driver.ordinal(), change);
    }

    /** Notes that a stream has entries. Returns null, or else why it is too late for that. */
    @Nullable
    String list(PendingWork stream) {
        synchronized (busy) {
            if (abandonedBecause == null) {
                busy.add(stream);
            }
            return abandonedBecause;
        }
    }

    void unlist(PendingWork stream) {
        synchronized (busy) {
            busy.remove(stream);
        }
    }

    void releaseAtClose(Runnable action) {
        synchronized (busy) {
            if (!released) {
                stranded.add(action);
                return;
            }
        }
        action.run();
    }

    /** Reaps a few streams, taking turns, so that the cost does not grow with their number. */
    void reapSome() {
        List<PendingWork> turn = new ArrayList<>();
        synchronized (busy) {
            for (Iterator<PendingWork> all = busy.iterator(); all.hasNext() && turn.size() < STREAMS_PER_TURN; ) {
                turn.add(all.next());
                all.remove();
            }
            busy.addAll(turn);
        }
        turn.forEach(PendingWork::reap);
    }

    /** Reaps every stream. Never throws. */
    void reapAll() {
        snapshot().forEach(PendingWork::reap);
    }

    boolean isEmpty() {
        synchronized (busy) {
            return busy.isEmpty();
        }
    }

    private List<PendingWork> snapshot() {
        synchronized (busy) {
            return List.copyOf(busy);
        }
    }

    /** Fails every future. The memory stays, since the driver of a detached backend may still be using it. */
    void abandon(String reason) {
        synchronized (busy) {
            abandonedBecause = reason;
        }
        snapshot().forEach(stream -> stream.abandon(reason));
        poller.stopWhenIdle();
    }

    /** Finishes everything. The devices have been waited for, so a future fails only if its device did. */
    void release(Cleanup cleanup, String reason) {
        cleanup.attempt(this::reapAll);
        abandon(reason);
        List<Runnable> actions;
        synchronized (busy) {
            released = true;
            actions = List.copyOf(stranded);
            stranded.clear();
        }
        actions.forEach(cleanup::attempt);
    }
}
