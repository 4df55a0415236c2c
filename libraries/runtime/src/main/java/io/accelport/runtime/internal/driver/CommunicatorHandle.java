package io.accelport.runtime.internal.driver;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A library's communicator, and the rule for releasing it. Any call of the library may block, so no lock is held across
 * one. Calls are counted instead: once the communicator is <i>ending</i> no call starts, and a thread of its own releases
 * it when the last has returned.
 */
public final class CommunicatorHandle {
    /** A call that takes this long after an abort is taken to be blocked. */
    private static final long BLOCKED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long LONGEST_ABORT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final DeviceDriver driver;
    private final OpenHandles.Entry entry;
    private final AtomicBoolean needsRelease = new AtomicBoolean();
    private final CountDownLatch unused = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile long handle;
    private volatile boolean abortsBlockedCalls;
    private volatile boolean backendIsClosing;
    private volatile @Nullable RuntimeException leaveFailure;
    private volatile long endingSince;
    private volatile boolean ending;
    private int calls;

    /** One call of the library about the communicator. */
    public interface Call {
        void make(Collectives library, long communicator);
    }

    public CommunicatorHandle(DeviceContext context) {
        driver = context.driver();
        entry = context.backendResources()
                .openHandles()
                .addInterruptible("communicator", driver.id(), this::abortForClosing, () -> release(true));
    }

    public void beginJoin(byte[] groupId, int worldSize, int rank) {
        call((library, none) -> {
            handle = library.beginJoin(driver.ordinal(), groupId, worldSize, rank);
            needsRelease.set(true);
            abortsBlockedCalls = library.abortsBlockedCalls();
        });
    }

    /** Makes a call with the device bound, or throws if the communicator is ending. */
    public void call(Call call) {
        if (!callUnlessEnding(call)) {
            throw closed();
        }
    }

    /** Tells whether it made the call. */
    public boolean callUnlessEnding(Call call) {
        synchronized (this) {
            if (ending) {
                return false;
            }
            calls++;
        }
        try {
            driver.run(backend -> call.make(backend.require(Collectives.class), handle));
            return true;
        } finally {
            synchronized (this) {
                if (--calls == 0 && ending) {
                    unused.countDown();
                }
            }
        }
    }

    public boolean isEnding() {
        return ending;
    }

    /** Throws if the device is lost, or the backend is closing or gone. */
    public void checkBackend() {
        driver.checkUsable();
        if (backendIsClosing) {
            throw new BackendGoneException("The " + this + " was aborted, because its backend is closing.");
        }
    }

    /** Returns what a call on an ending communicator throws. */
    public RuntimeException closed() {
        checkBackend();
        return new BadArgumentException("The " + this + " has been closed.");
    }

    /** Starts to release a communicator whose work has finished. {@link #awaitLeft} tells the outcome. */
    public void beginRelease() {
        beginEnding(false);
    }

    /** Tells whether the communicator was released within the time, and throws if the library refused. */
    public boolean awaitLeft(long nanos) {
        boolean left = awaitEnd(nanos);
        RuntimeException failure = leaveFailure;
        if (failure != null) {
            throw failure;
        }
        return left;
    }

    /** Aborts, and waits for that only so long as the library is not blocked. */
    public void abort() {
        beginEnding(true);
        if (Uninterruptibly.await(unused, left(BLOCKED_NANOS)) || abortsBlockedCalls) {
            awaitEnd(left(LONGEST_ABORT_NANOS));
        }
    }

    /** Waits until the library will start no more work for a communicator that is ending. */
    public void awaitEnd() {
        Uninterruptibly.await(ended);
    }

    private boolean awaitEnd(long nanos) {
        boolean over = Uninterruptibly.await(ended, nanos);
        if (over) {
            forgetIfReleased();
        }
        return over;
    }

    private long left(long nanos) {
        return endingSince + nanos - System.nanoTime();
    }

    private synchronized void beginEnding(boolean abort) {
        if (ending) {
            return;
        }
        endingSince = System.nanoTime();
        ending = true;
        if (calls == 0) {
            unused.countDown();
        }
        CoreThreads.start("accelport-collectives-release", () -> releaseOnceUnused(abort));
    }

    private void releaseOnceUnused(boolean abort) {
        try {
            if (!Uninterruptibly.await(unused, BLOCKED_NANOS) && !(abort && abortsBlockedCalls)) {
                Uninterruptibly.await(unused);
            }
            Cleanup.unlessGone(() -> release(abort));
        } catch (RuntimeException e) {
            if (abort) {
                LoggerFactory.getLogger(CommunicatorHandle.class).warn("Cannot abort the {}", this, e);
            } else {
                leaveFailure = e;
            }
        } finally {
            ended.countDown();
            forgetIfReleased();
        }
    }

    /** On a lost device the driver cannot be reached until the backend closes, which the entry then sees to. */
    private void forgetIfReleased() {
        if (!needsRelease.get()) {
            entry.end();
        }
    }

    private void abortForClosing() {
        backendIsClosing = true;
        abort();
        // Once the backend's gate has ended, only the closing thread reaches the driver.
        if (ended.getCount() == 0) {
            Cleanup.unlessGone(() -> release(true));
        }
    }

    private void release(boolean abort) {
        if (!needsRelease.get()) {
            return;
        }
        driver.run(backend -> {
            if (needsRelease.getAndSet(false)) {
                Collectives library = backend.require(Collectives.class);
                if (abort || driver.isLost()) {
                    library.abort(driver.ordinal(), handle);
                } else {
                    library.leave(driver.ordinal(), handle);
                }
            }
        });
    }

    @Override
    public String toString() {
        return "communicator on " + driver.id();
    }
}
