package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** Counts the uses of something that another thread may close. Whoever comes last, a user or the closer, disposes of it. */
abstract class Handle {
    private static final int CLOSED = Integer.MIN_VALUE;
    private static final AtomicIntegerFieldUpdater<Handle> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "state");

    /** The sign bit says closed, and the rest counts uses. */
    private volatile int state;

    /** Runs exactly once, with no lock held. */
    abstract void dispose();

    /** Tells whether a seated launch, which counts no use, has taken over the call of {@link #end}. */
    boolean deferToLaunch() {
        return false;
    }

    /** Called when it is closed and no use is counted. */
    final void end() {
        if (!deferToLaunch()) {
            dispose();
        }
    }

    final void acquire() {
        if (!tryAcquire()) {
            throw closed();
        }
    }

    /** Starts a use, unless it has been closed. */
    final boolean tryAcquire() {
        for (int seen = state; seen >= 0; seen = state) {
            if (STATE.compareAndSet(this, seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    final void release() {
        if (STATE.decrementAndGet(this) == CLOSED) {
            end();
        }
    }

    final void markClosed() {
        for (int seen = state; seen >= 0; seen = state) {
            if (STATE.compareAndSet(this, seen, seen | CLOSED)) {
                if (seen == 0) {
                    end();
                }
                return;
            }
        }
    }

    final boolean isInUse() {
        return (state & ~CLOSED) != 0;
    }

    final boolean wasClosed() {
        return state < 0;
    }

    final void checkOpen() {
        if (state < 0) {
            throw closed();
        }
    }

    private BadArgumentException closed() {
        return new BadArgumentException("The " + this + " has been closed.");
    }
}
