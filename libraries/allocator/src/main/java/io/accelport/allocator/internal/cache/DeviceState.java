package io.accelport.allocator.internal.cache;

import io.accelport.spi.BackendGoneException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the parts of one device's allocator share. */
final class DeviceState {
    private static final AtomicReferenceFieldUpdater<DeviceState, SizeRules> RULES =
            AtomicReferenceFieldUpdater.newUpdater(DeviceState.class, SizeRules.class, "rules");

    final MemoryDriver driver;
    final Ledger ledger = new Ledger();
    final Journal journal = new Journal();

    /** Searches of the default large pools, the clock by which segments age. It runs only while garbage is collected. */
    final AtomicLong searches = new AtomicLong();

    final SharedPool shared;

    /** The streams that {@link #sweepWanted} is about. */
    final Queue<StreamCache> toSweep = new ConcurrentLinkedQueue<>();

    volatile SizeRules rules;

    /** Memory that is not to be cached has become free. */
    volatile boolean sweepWanted;

    volatile boolean closed;

    /** Held to take memory from the driver or give it back, but never during a wait. Never taken twice by one thread. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Condition releaseEnded = lock.newCondition();

    /** The numbers of the driver calls that are giving memory back now, lowest first. */
    private final ArrayDeque<Long> releases = new ArrayDeque<>();

    private long lastRelease;

    /** The thread that is releasing everything. Guarded by the lock. */
    @Nullable
    Thread closer;

    DeviceState(MemoryDriver driver, CacheSettings settings) {
        this.driver = driver;
        this.rules = new SizeRules(driver, settings);
        this.shared = new SharedPool(this);
    }

    /** Takes no lock, so a change of settings never waits for the device. */
    void changeRules(UnaryOperator<SizeRules> change) {
        SizeRules old;
        do {
            old = rules;
        } while (!RULES.compareAndSet(this, old, change.apply(old)));
    }

    void locked(Runnable action) {
        compute(() -> {
            action.run();
            return this;
        });
    }

    /** Runs under the device's lock, and afterwards does what had to wait for the locks to be released. */
    <T extends @Nullable Object> T compute(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
            journal.deliver();
        }
    }

    /** Lets go of the device's lock while a user's code runs, or while the device is waited for. */
    <T extends @Nullable Object> T unlocked(Supplier<T> callback) {
        lock.unlock();
        try {
            return callback.get();
        } finally {
            lock.lock();
        }
    }

    void runUnlocked(Runnable action) {
        unlocked(() -> {
            action.run();
            return this;
        });
    }

    /** Makes driver calls that give claimed memory back. They wait for the device, so other requests go on meanwhile. */
    void release(Runnable calls) {
        if (closer != null && closer != Thread.currentThread()) {
            // The closer would pass over this memory while it is claimed, and only the closer can still reach the
            // driver.
            requireOpen();
        }
        Long number = ++lastRelease;
        releases.add(number);
        try {
            runUnlocked(calls);
        } finally {
            releases.remove(number);
            releaseEnded.signalAll();
        }
    }

    /** Waits for the memory that other threads are giving back now. */
    void awaitReleases() {
        long latest = lastRelease;
        awaitReleasesUntil(() -> releases.isEmpty() || releases.getFirst() > latest);
    }

    void awaitReleasesUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            releaseEnded.awaitUninterruptibly();
        }
    }

    void awaitAllReleases() {
        awaitReleasesUntil(releases::isEmpty);
    }

    /** The caller holds the stream's lock. */
    void wantSweep(StreamCache stream) {
        if (!stream.sweepWanted) {
            stream.sweepWanted = true;
            toSweep.add(stream);
            sweepWanted = true;
        }
    }

    /** Returns the pools that pass a test, over all streams. The caller holds no stream's lock. */
    List<BlockPool> pools(Predicate<BlockPool> test) {
        List<BlockPool> pools = new ArrayList<>();
        for (StreamCache stream : ledger.streams()) {
            pools.addAll(stream.compute(stream::pools));
        }
        pools.removeIf(test.negate());
        return pools;
    }

    long largestFreeBlock() {
        return Math.max(shared.largestHeldBlock(), ledger.largestFreeBlock());
    }

    void requireOpen() {
        if (closed) {
            throw new BackendGoneException("The memory of " + driver.device() + " is gone: its backend has closed.");
        }
    }
}
