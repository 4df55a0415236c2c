package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.table.Watchdog;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What waits for one stream's events: futures, staged downloads, and the release of memory that queued work uses. A
 * stream reaches its events in order, so only the oldest entry is polled, however many there are. An entry's event is
 * used only under the lock, and is given back after the entry has left.
 */
public final class PendingWork {
    /** From so many entries on, whoever adds one also reaps, so that nothing piles up for a caller who never waits. */
    private static final int REAP_FROM = 4;

    /** From so many entries on, a release shares its event with the release before it. */
    private static final int MERGE_FROM = 256;

    /** An event that the driver keeps failing to answer for is given up, and its memory waits for the close. */
    private static final int MOST_FAILED_POLLS = 3;

    /** A driver keeps each signal until its work ends, even a cancelled future's. Past so many, the stream is polled. */
    private static final int MOST_SIGNALS = 256;

    private final DriverStream stream;
    private final AtomicInteger signals = new AtomicInteger();
    private final Completions completions;
    private final AtomicLong lastNumber = new AtomicLong();
    private final ReentrantLock lock = new ReentrantLock();
    private final NavigableSet<Entry> entries = new TreeSet<>(
            Comparator.<Entry>comparingLong(entry -> entry.place).thenComparingLong(entry -> entry.number));

    /** The streams that this one has waited for, even through others, while they had staged downloads. Written under its own monitor. */
    private final Set<PendingWork> upstream = ConcurrentHashMap.newKeySet();

    // Written under the lock.
    private volatile int downloads;
    private volatile int size;
    private volatile long stagedBytes;
    private volatile @Nullable Throwable lostDownload;
    private int promptEntries;
    private int polledEntries;
    private Watchdog.@Nullable Wait wait;

    final class Entry {
        private final DriverEvent event;
        private final long place;
        private final long number = nextNumber();
        private final boolean ownsEvent;
        private List<Runnable> releases = new ArrayList<>(1);
        private @Nullable WorkFuture future;
        private @Nullable Runnable delivery;
        private long bytes;
        private int failedPolls;

        /** Whether the poller looks after it, and whether it does so without a signal from the driver. */
        private boolean prompt;

        private boolean polled;

        private Entry(DriverEvent event, boolean ownsEvent, Runnable release, boolean prompt) {
            this.event = event;
            this.place = event.place();
            this.ownsEvent = ownsEvent;
            this.prompt = prompt;
            releases.add(release);
        }

        private void release() {
            try (Cleanup cleanup = new Cleanup("finished work")) {
                if (ownsEvent) {
                    event.recycle();
                }
                releases.forEach(cleanup::attempt);
            }
        }

        private void decide(@Nullable Throwable failure) {
            if (future != null) {
                future.decide(failure);
            }
        }
    }

    PendingWork(DriverStream stream, Completions completions) {
        this.stream = stream;
        this.completions = completions;
    }

    /**
     * Numbers an event after it was recorded. Two that race may be numbered out of order, which delays the earlier one no
     * more than if it had lost the race.
     */
    long nextNumber() {
        return lastNumber.incrementAndGet();
    }

    DeviceDriver driver() {
        return stream.context().driver();
    }

    Completions completions() {
        return completions;
    }

    /** Throws, once, if a staged download was given up, so that no wait for this stream vouches for its bytes. */
    void checkDownloads() {
        Throwable cause = lostDownload;
        if (cause != null) {
            lostDownload = null;
            throw new DriverException("A download on " + stream + " did not reach its buffer: " + cause, cause);
        }
    }

    /** Returns how much host memory waits here to be given back. */
    long stagedBytes() {
        return stagedBytes;
    }

    /**
     * Returns a future for an event.
     *
     * @param release runs when the event is no longer needed
     * @param check runs once if the work finishes, and fails the future with what it throws
     */
    public CompletableFuture<@Nullable Void> future(DriverEvent event, Runnable release, Runnable check) {
        Entry entry = new Entry(event, false, release, true);
        WorkFuture future = new WorkFuture(this, entry, check);
        entry.future = future;
        // Delivering a download and reading a fault's report take too long for a caller that must not block.
        if (downloads > 0 || !upstream.isEmpty() || driver().faultMonitor() != null) {
            add(entry);
            return future;
        }
        return future.listBy(() -> add(entry));
    }

    /**
     * Takes over an event, and runs an action once it is reached.
     *
     * @param delivery runs first and under the lock, and only if the work succeeded
     */
    void releaseAfter(DriverEvent event, Runnable action, boolean promptly, long bytes, @Nullable Runnable delivery) {
        Entry entry = new Entry(event, true, action, promptly);
        entry.bytes = bytes;
        entry.delivery = delivery;
        add(entry);
    }

    private void add(Entry entry) {
        String gone;
        DriverEvent spare = null;
        lock.lock();
        try {
            gone = entries.isEmpty() ? completions.list(this) : null;
            if (gone == null) {
                spare = mergeLastInto(entry);
                entry.polled = entry.prompt && !askForSignal(entry);
                entries.add(entry);
                count(entry, 1);
                publish(false);
            }
        } finally {
            lock.unlock();
        }
        if (gone != null) {
            fail(entry, gone);
        } else if (entry.prompt) {
            completions.poller().start(entry.polled);
        }
        if (spare != null) {
            spare.recycle();
        }
    }

    /** Returns the event that the merge has made needless, or null if there was no merge. */
    private @Nullable DriverEvent mergeLastInto(Entry entry) {
        Entry last = size < MERGE_FROM ? null : entries.last();
        if (last == null || !isPlainRelease(last) || !isPlainRelease(entry) || last.place > entry.place) {
            return null;
        }
        entries.remove(last);
        count(last, -1);
        last.releases.addAll(entry.releases);
        entry.releases = last.releases;
        entry.bytes += last.bytes;
        entry.prompt |= last.prompt;
        return last.event;
    }

    private static boolean isPlainRelease(Entry entry) {
        return entry.ownsEvent && entry.delivery == null;
    }

    /** Whoever acts on a signal takes the lock, and so finds the entry. */
    private boolean askForSignal(Entry entry) {
        if (signals.get() >= MOST_SIGNALS) {
            return false;
        }
        WorkFuture future = entry.future;
        Runnable action = future != null ? future::signal : this::reapSoon;
        AtomicBoolean spent = new AtomicBoolean();
        signals.incrementAndGet();
        boolean accepted = entry.event.signalWhenFinished(() -> {
            if (spent.compareAndSet(false, true)) {
                signals.decrementAndGet();
                action.run();
            }
        });
        if (!accepted && spent.compareAndSet(false, true)) {
            signals.decrementAndGet();
        }
        return accepted;
    }

    /** Has the poller reap. Any thread may call, even a driver's. */
    void reapSoon() {
        completions.poller().submit(this::reap);
    }

    /** Has the poller watch an entry whose signal came too early. */
    void pollFromNowOn(Entry entry) {
        lock.lock();
        try {
            if (!entry.polled && entries.contains(entry)) {
                entry.polled = true;
                polledEntries++;
                publish(false);
            }
        } finally {
            lock.unlock();
        }
        completions.poller().start(true);
    }

    /** Forgets a future that its user has ended. It never waits for the lock, which a driver call may hold. */
    void drop(Entry entry) {
        if (lock.tryLock()) {
            dropAndUnlock(entry);
        } else {
            completions.poller().submit(() -> {
                lock.lock();
                dropAndUnlock(entry);
            });
        }
    }

    private void dropAndUnlock(Entry entry) {
        boolean found;
        try {
            found = entries.remove(entry);
            if (found) {
                count(entry, -1);
                publish(false);
            }
        } finally {
            lock.unlock();
        }
        if (found) {
            entry.release();
        }
    }

    /** To be called when a user's wait for this stream, or for one of its events, has ended. */
    public void afterWait() {
        reap();
        afterPoll();
        driver().checkFaults();
    }

    /** To be called before a user is told that work on this stream has finished. */
    public void afterPoll() {
        deliverDownloads();
        checkDownloads();
    }

    /** Notes that this stream's later work comes after another stream's, and so vouches for that stream's downloads. */
    void follow(PendingWork other) {
        if (other.downloads > 0 || !other.upstream.isEmpty()) {
            synchronized (upstream) {
                upstream.addAll(other.upstream);
                upstream.add(other);
                forgetDelivered();
            }
        }
    }

    /** Copies on the finished downloads that were staged before this stream's work. */
    void deliverDownloads() {
        if (downloads > 0) {
            reap();
        }
        if (stream.checkout().isExposed()) {
            // Native code may have made it wait for any stream.
            completions.downloads().deliver();
        }
        if (!upstream.isEmpty()) {
            upstream.forEach(PendingWork::reap);
            forgetDelivered();
        }
    }

    private void forgetDelivered() {
        synchronized (upstream) {
            upstream.removeIf(earlier -> earlier == this || earlier.downloads == 0);
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    void reapIfMany() {
        if (size >= REAP_FROM) {
            reap();
        }
    }

    /** Finishes the entries whose events were reached, and tells whether there were any. Never throws. */
    public boolean reap() {
        if (size == 0) {
            return false;
        }
        List<Runnable> due = new ArrayList<>(0);
        List<Runnable> decisions = new ArrayList<>(0);
        lock.lock();
        try {
            int before = size;
            while (!entries.isEmpty() && poll(entries.first(), due, decisions)) {
                count(Objects.requireNonNull(entries.pollFirst()), -1);
            }
            if (size != before) {
                publish(true);
            }
        } finally {
            lock.unlock();
        }
        due.forEach(Runnable::run);
        if (!decisions.isEmpty()) {
            deliverDownloads();
            decisions.forEach(Runnable::run);
        }
        return !due.isEmpty();
    }

    private boolean poll(Entry entry, List<Runnable> due, List<Runnable> decisions) {
        Throwable failure = null;
        boolean mayStillRun = false;
        try {
            if (!entry.event.isFinished()) {
                return false;
            }
            if (entry.delivery != null) {
                entry.delivery.run();
            }
        } catch (BackendGoneException closing) {
            return false;
        } catch (DeviceLostException e) {
            failure = e;
        } catch (RuntimeException | Error e) {
            if (entry.future == null && ++entry.failedPolls < MOST_FAILED_POLLS) {
                // At once, because a caller may be about to rely on a download.
                return poll(entry, due, decisions);
            }
            failure = PluginFailures.copy(e);
            mayStillRun = entry.future == null;
        }
        if (entry.delivery != null && mayStillRun) {
            lostDownload = failure;
        }
        due.add(mayStillRun ? () -> completions.releaseAtClose(entry::release) : entry::release);
        if (entry.future != null) {
            Throwable outcome = failure;
            decisions.add(() -> entry.decide(outcome));
        }
        return true;
    }

    /** Fails every future. The memory stays, since the driver may still be using it. */
    void abandon(String reason) {
        List<Entry> all;
        lock.lock();
        try {
            all = List.copyOf(entries);
            entries.clear();
            all.forEach(entry -> count(entry, -1));
            publish(false);
        } finally {
            lock.unlock();
        }
        all.forEach(entry -> fail(entry, reason));
    }

    private void fail(Entry entry, String reason) {
        entry.decide(new BackendGoneException(reason));
        completions.releaseAtClose(entry::release);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Volatile only for the readers that skip the lock.
    private void count(Entry entry, int change) {
        size += change;
        stagedBytes += change * entry.bytes;
        promptEntries += entry.prompt ? change : 0;
        polledEntries += entry.polled ? change : 0;
        downloads += entry.delivery != null ? change : 0;
        if (entry.future != null) {
            completions.countFutures(driver(), change);
        }
    }

    /** Tells those who look after this stream what it needs now. */
    private void publish(boolean progressed) {
        completions.poller().update(this, promptEntries > 0, polledEntries > 0);
        completions.downloads().update(this, downloads > 0);
        if (size == 0) {
            completions.unlist(this);
        }
        if (wait != null && (progressed || promptEntries == 0)) {
            wait.end();
            wait = null;
        }
        if (wait == null && promptEntries > 0) {
            wait = completions.watchdog().begin("A future or a release", stream::describeWork);
        }
    }
}
