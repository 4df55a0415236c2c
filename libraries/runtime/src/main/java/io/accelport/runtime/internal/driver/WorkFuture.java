package io.accelport.runtime.internal.driver;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A user's future for queued work. A thread that joins it is woken by the driver's signal and completes it itself, which
 * is as quick as a blocking wait and needs no callback thread. Stages still go to the callback threads.
 */
final class WorkFuture extends CompletableFuture<@Nullable Void> {
    private final PendingWork pending;
    private final PendingWork.Entry entry;

    /** Two threads may finish the future at once, and a check reports a failure only to the first that runs it. */
    private final ReentrantLock checking = new ReentrantLock();

    private @Nullable Runnable lastCheck;

    /** Each wakes the joiners: when the event is worth a look, and when there is no more to wait for. */
    private final CompletableFuture<Boolean> signalled = new CompletableFuture<>();

    private final CompletableFuture<Boolean> settled = new CompletableFuture<>();
    private final AtomicInteger joiners = new AtomicInteger();
    private volatile @Nullable Throwable failure;
    private volatile boolean decided;

    WorkFuture(PendingWork pending, PendingWork.Entry entry, Runnable lastCheck) {
        this.lastCheck = lastCheck;
        this.pending = pending;
        this.entry = entry;
    }

    /** Returns the future for the user. If the driver signals at once, no thread is woken, which may cost the caller its core. */
    CompletableFuture<@Nullable Void> listBy(Runnable listing) {
        joiners.incrementAndGet();
        try {
            listing.run();
            if (signalled.isDone()) {
                check();
            }
        } finally {
            leave();
        }
        return super.isDone() && !isCompletedExceptionally()
                ? new FinishedFuture(pending.completions().callbacks()::runStages)
                : this;
    }

    /** Runs on the driver's thread. */
    void signal() {
        boolean unattended = joiners.get() == 0;
        if (signalled.complete(true) && (unattended || joiners.get() == 0)) {
            checkSoon();
        }
    }

    private void checkSoon() {
        if (!settled.isDone()) {
            pending.completions().poller().submit(this::check);
        }
    }

    private void check() {
        if (!settled.isDone()) {
            pending.reap();
        }
        if (!settled.isDone()) {
            pending.pollFromNowOn(entry);
        }
    }

    /** Takes the outcome of the work, where null is success. It runs no stage. */
    void decide(@Nullable Throwable outcome) {
        failure = outcome;
        decided = true;
        boolean unattended = joiners.get() == 0;
        wakeJoiners();
        if (unattended) {
            finishElsewhere();
        }
    }

    private void wakeJoiners() {
        settled.complete(true);
        signalled.complete(true);
    }

    private void finishElsewhere() {
        pending.completions().callbacks().runStages(this::finish);
    }

    private @Nullable Throwable checkedOutcome() {
        checking.lock();
        try {
            Runnable check = lastCheck;
            lastCheck = null;
            if (check != null && failure == null && !super.isDone()) {
                pending.checkDownloads();
                pending.driver().checkFaults();
                check.run();
            }
        } catch (RuntimeException e) {
            failure = e;
        } finally {
            checking.unlock();
        }
        return failure;
    }

    private void finish() {
        Throwable outcome = checkedOutcome();
        if (outcome == null) {
            super.complete(null);
        } else {
            super.completeExceptionally(outcome);
        }
    }

    /** A stage that waited for a callback thread here could wait for ever, since stages may hold them all. */
    private void leave() {
        joiners.decrementAndGet();
        if (super.isDone()) {
            return;
        }
        if (!decided) {
            if (signalled.isDone()) {
                checkSoon();
            }
        } else if (getNumberOfDependents() == 0
                || pending.completions().callbacks().isCurrentThread()) {
            finish();
        } else {
            finishElsewhere();
        }
    }

    /** Spares a caller that must not block from depending on a free callback thread. Reading a fault's report blocks. */
    private void finishIfQuick() {
        if (decided && getNumberOfDependents() == 0 && pending.driver().faultMonitor() == null) {
            finish();
        }
    }

    @Override
    public @Nullable Void join() {
        if (!super.isDone()) {
            joiners.incrementAndGet();
            try {
                signalled.join();
                check();
                settled.join();
            } finally {
                leave();
            }
        }
        return super.join();
    }

    @Override
    public @Nullable Void get() throws InterruptedException, ExecutionException {
        if (!super.isDone()) {
            joiners.incrementAndGet();
            try {
                signalled.get();
                check();
                settled.get();
            } finally {
                leave();
            }
        }
        return super.get();
    }

    /** Leaves the driver calls to the poller, because during a swap they could outlast the timeout. */
    @Override
    public @Nullable Void get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        if (!super.isDone()) {
            settled.get(timeout, unit);
            finishIfQuick();
        }
        return super.get(Math.max(0, unit.toNanos(timeout)) - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean isDone() {
        finishIfQuick();
        return super.isDone();
    }

    @Override
    public boolean complete(@Nullable Void value) {
        endByUser();
        return super.complete(null);
    }

    @Override
    public boolean completeExceptionally(Throwable cause) {
        Objects.requireNonNull(cause);
        endByUser();
        return super.completeExceptionally(cause);
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
        endByUser();
        return super.cancel(mayInterrupt);
    }

    private void endByUser() {
        wakeJoiners();
        pending.drop(entry);
    }
}
