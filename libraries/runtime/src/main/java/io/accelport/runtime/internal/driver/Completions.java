package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.DeviceLostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What waits for one backend's events: futures, and the release of memory that queued work uses. Entries under one key
 * finish in order, so only the oldest is polled. No plugin ever calls back.
 */
public final class Completions {
    private final Callbacks callbacks;
    private final Poller poller;
    private final ReentrantLock lock = new ReentrantLock();
    private final IdentityHashMap<Object, Deque<Entry>> waiting = new IdentityHashMap<>();

    /** Releases whose events cannot be asked about, which wait for the backend to close. */
    private final List<Runnable> stranded = new ArrayList<>();

    private volatile int entries;
    private volatile int promptEntries;
    private @Nullable String abandonedBecause;
    private boolean released;

    private record Entry(
            DriverEvent driverEvent,
            @Nullable CompletableFuture<@Nullable Void> future,
            Runnable release,
            boolean prompt) {}

    Completions(Callbacks callbacks) {
        this.callbacks = callbacks;
        this.poller = new Poller(callbacks, () -> promptEntries > 0, this::reap);
    }

    /** Returns a future for a driver event. The release runs when the driver event is no longer needed, before the future ends. */
    public CompletableFuture<@Nullable Void> future(Object key, DriverEvent driverEvent, Runnable release) {
        CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
        add(key, new Entry(driverEvent, future, release, true));
        return future;
    }

    /** Runs an action when the driver event is reached, and recycles that. */
    void releaseAfter(Object key, DriverEvent driverEvent, Runnable action, boolean promptly) {
        Runnable release = () -> {
            driverEvent.recycle();
            action.run();
        };
        add(key, new Entry(driverEvent, null, release, promptly));
    }

    void releaseAtClose(Runnable action) {
        lock.lock();
        try {
            if (!released) {
                stranded.add(action);
                return;
            }
        } finally {
            lock.unlock();
        }
        action.run();
    }

    private void add(Object key, Entry entry) {
        String reason;
        lock.lock();
        try {
            reason = abandonedBecause;
            if (reason == null) {
                waiting.computeIfAbsent(key, unused -> new ArrayDeque<>()).add(entry);
                count(entry, 1);
            }
        } finally {
            lock.unlock();
        }
        if (reason != null) {
            settle(entry, new BackendGoneException(reason));
            releaseAtClose(entry.release());
        } else if (entry.prompt()) {
            poller.wake();
        }
    }

    /** Finishes the entries whose events were reached, and tells whether there were any. Never throws. */
    public boolean reap() {
        if (entries == 0) {
            return false;
        }
        List<Runnable> due = new ArrayList<>();
        lock.lock();
        try {
            for (Iterator<Deque<Entry>> queues = waiting.values().iterator(); queues.hasNext(); ) {
                Deque<Entry> queue = queues.next();
                while (!queue.isEmpty() && poll(queue.getFirst(), due)) {
                    count(queue.removeFirst(), -1);
                }
                if (queue.isEmpty()) {
                    queues.remove();
                }
            }
        } finally {
            lock.unlock();
        }
        try (Cleanup cleanup = new Cleanup("finished work")) {
            due.forEach(cleanup::attempt);
        }
        return !due.isEmpty();
    }

    private boolean poll(Entry entry, List<Runnable> due) {
        try {
            if (!entry.driverEvent().isFinished()) {
                return false;
            }
            due.add(entry.release());
            due.add(() -> settle(entry, null));
        } catch (BackendGoneException closing) {
            return false;
        } catch (DeviceLostException e) {
            due.add(entry.release());
            due.add(() -> settle(entry, e));
        } catch (RuntimeException | Error e) {
            // The work may still be running, so only what it does not touch can go now.
            (entry.future() != null ? due : stranded).add(entry.release());
            Throwable copy = PluginFailures.copy(e);
            due.add(() -> settle(entry, copy));
        }
        return true;
    }

    /** Fails every future. The memory stays, since the driver of a detached backend may still be using it. */
    void abandon(String reason) {
        for (Entry entry : takeAll(reason)) {
            settle(entry, new BackendGoneException(reason));
            releaseAtClose(entry.release());
        }
    }

    /** Finishes everything. The devices have been waited for, so a future fails only if its device did. */
    void release(Cleanup cleanup, String reason) {
        cleanup.attempt(this::reap);
        abandon(reason);
        List<Runnable> actions;
        lock.lock();
        try {
            released = true;
            actions = List.copyOf(stranded);
            stranded.clear();
        } finally {
            lock.unlock();
        }
        actions.forEach(cleanup::attempt);
    }

    private List<Entry> takeAll(String reason) {
        lock.lock();
        try {
            abandonedBecause = reason;
            List<Entry> all = new ArrayList<>();
            waiting.values().forEach(all::addAll);
            waiting.clear();
            all.forEach(entry -> count(entry, -1));
            return all;
        } finally {
            lock.unlock();
        }
    }

    // Written under the lock; volatile only for the readers that skip it.
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void count(Entry entry, int change) {
        entries += change;
        promptEntries += entry.prompt() ? change : 0;
    }

    private void settle(Entry entry, @Nullable Throwable failure) {
        CompletableFuture<@Nullable Void> future = entry.future();
        if (future != null) {
            DeviceDriver driver = entry.driverEvent().pool().driver();
            callbacks.runStages(
                    failure == null ? () -> complete(future, driver) : () -> future.completeExceptionally(failure));
        }
    }

    private static void complete(CompletableFuture<@Nullable Void> future, DeviceDriver driver) {
        try {
            driver.checkFaults();
            future.complete(null);
        } catch (RuntimeException e) {
            future.completeExceptionally(e);
        }
    }
}
