package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.KnownProgress;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What is known about how far one stream has got, without asking the driver.
 *
 * <p>The stream's work is cut into numbered <em>epochs</em>. Whoever is about to record an event, wait for the stream or
 * ask whether it is idle first {@linkplain #seal seals} the current epoch, so the answer holds for all work that was
 * stamped with that epoch or an earlier one. Work is stamped after it is queued. Knowing too little costs a wait that was
 * not needed, and is never wrong.
 */
public final class StreamProgress implements KnownProgress {
    private static final AtomicLongFieldUpdater<StreamProgress> EPOCH = updater("epoch");
    private static final AtomicLongFieldUpdater<StreamProgress> FINISHED = updater("finished");
    private static final AtomicLongFieldUpdater<StreamProgress> LAST_WAIT = updater("lastWait");
    private static final AtomicLongFieldUpdater<StreamProgress> LAST_FOREIGN_USE = updater("lastForeignUse");
    private static final int WAITS_KEPT = 8;

    /** This stream's work from an epoch on comes after another stream's work up to one of its epochs. */
    private record Wait(long from, StreamProgress other, long through) {}

    private final int slot;

    /** The latest waits, by the other stream's slot. Threads may overwrite each other's, which only loses knowledge. */
    private final @Nullable Wait[] waits = new Wait[WAITS_KEPT];

    private volatile long epoch = 1;
    private volatile long finished;
    private volatile long lastWait;
    private volatile long lastForeignUse;

    StreamProgress(int number) {
        slot = Math.floorMod(number, WAITS_KEPT);
    }

    private static AtomicLongFieldUpdater<StreamProgress> updater(String field) {
        return AtomicLongFieldUpdater.newUpdater(StreamProgress.class, field);
    }

    /** Returns the current epoch. */
    @Override
    public long now() {
        return epoch;
    }

    /** Returns the low half of the current epoch, which is all that a buffer has room for. */
    public int stamp() {
        return (int) epoch;
    }

    /** Returns the latest epoch that a stamp can stand for. */
    public long epochOf(int stamp) {
        long now = epoch;
        return now - Integer.toUnsignedLong((int) now - stamp);
    }

    /** Ends the current epoch, and returns it. */
    long seal() {
        return EPOCH.getAndIncrement(this);
    }

    @Override
    public boolean hasFinished(long through) {
        return finished >= through;
    }

    /** Notes that the work up to a sealed epoch has finished, and with it the work that it waited for. */
    void finishedThrough(long sealed) {
        long before = finished;
        if (raise(FINISHED, sealed) && lastWait > before) {
            for (Wait wait : waits) {
                if (wait != null && wait.from() <= sealed) {
                    wait.other().finishedThrough(wait.through());
                }
            }
        }
    }

    /** Notes a wait that was just queued on this stream. */
    void waitedFor(StreamProgress other, long through) {
        long now = epoch;
        raise(LAST_WAIT, now);
        if (!hasWaitedFor(other, through)) {
            waits[other.slot] = new Wait(now, other, through);
        }
    }

    /** Notes a wait for an event of the allocator. */
    void waited() {
        raise(LAST_WAIT, epoch);
    }

    /**
     * Tells whether a queued wait may still hold the stream back. Only an event can tell when that ends: a plugin that is
     * older than rule S12 may not count the wait as work, but its events cover waits (rule E8).
     */
    boolean hasOpenWait() {
        return lastWait > finished;
    }

    boolean hasWaitedFor(StreamProgress other, long through) {
        Wait wait = waits[other.slot];
        return wait != null && wait.other() == other && wait.through() >= through;
    }

    /** Returns the epoch of the latest wait for another stream; 0 if there was none. */
    public long lastWait() {
        return lastWait;
    }

    /** Notes work that was just queued on a buffer of another stream. */
    public void usedOthersBuffer() {
        raise(LAST_FOREIGN_USE, epoch);
    }

    /** Tells whether work on a buffer of another stream may be unfinished. */
    public boolean isUsingOthersBuffers() {
        return lastForeignUse > finished;
    }

    private boolean raise(AtomicLongFieldUpdater<StreamProgress> field, long value) {
        for (long seen = field.get(this); seen < value; seen = field.get(this)) {
            if (field.compareAndSet(this, seen, value)) {
                return true;
            }
        }
        return false;
    }
}
