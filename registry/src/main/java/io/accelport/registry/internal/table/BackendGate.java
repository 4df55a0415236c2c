package io.accelport.registry.internal.table;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.internal.Uninterruptibly;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The gate between one set of handles and whichever generation serves them.
 *
 * <p>The gate is <i>open</i> while a generation serves, <i>held</i> between a detach and its successor, and <i>ended</i>
 * for good after that wait runs out or the backend closes. A call counts itself on a generation and then checks that
 * this one still serves; whoever takes a generation away does it in the other order. So either the call sees the change
 * and backs out, or the change waits for the call.
 */
public final class BackendGate {
    private final int deviceCount;
    private final Watchdog watchdog;
    private volatile BackendInfo info;
    private volatile @Nullable OpenBackend serving;
    private volatile @Nullable String endedBecause;
    private volatile boolean abandoned;
    private boolean endClaimed;
    private volatile @Nullable Pause pause;
    private volatile @Nullable Teardown teardown;
    private volatile @Nullable Runnable whileDraining;

    /** Orders the decision that a drain is over with the making of a new handle. */
    private final Object decision = new Object();

    /** Read-locked while a user's code has a plugin's object, and so may call in again. */
    private final ReentrantReadWriteLock scopes = new ReentrantReadWriteLock();

    private final List<BooleanSupplier> otherCalls = new CopyOnWriteArrayList<>();

    private record Pause(CountDownLatch over, AtomicLong deadline) {}

    private record Teardown(Thread thread, OpenBackend generation) {}

    BackendGate(OpenBackend first) {
        deviceCount = first.deviceCount();
        watchdog = first.watchdog();
        info = first.candidate().info();
        serving = first;
    }

    /** Returns the provider that serves, or served last. */
    public BackendInfo info() {
        return info;
    }

    public int deviceCount() {
        return deviceCount;
    }

    /**
     * Starts a call, waiting while the gate is held. The caller must {@link OpenBackend#exit} before it enters again.
     *
     * @throws BackendGoneException if the gate has ended
     */
    public OpenBackend enter() {
        while (true) {
            OpenBackend generation = serving;
            if (generation == null) {
                Teardown current = teardown;
                if (current != null && current.thread() == Thread.currentThread()) {
                    current.generation().enter();
                    return current.generation();
                }
                awaitSuccessor();
            } else {
                generation.enter();
                if (serving == generation && !abandoned) {
                    return generation;
                }
                generation.exit();
                if (abandoned) {
                    checkAlive();
                }
            }
        }
    }

    /**
     * Lets a caller count its own calls. It makes the condition true with an atomic step before {@link #servingCounted},
     * and false after the call, and waits for nothing in between.
     */
    public void countAlso(BooleanSupplier inCall) {
        otherCalls.add(inCall);
    }

    /** Returns the generation for a call that is {@linkplain #countAlso counted already}, or null if it must {@link #enter}. */
    public @Nullable OpenBackend servingCounted() {
        return abandoned ? null : serving;
    }

    private void awaitCalls(OpenBackend generation) {
        generation.awaitCalls(otherCalls);
    }

    private void awaitSuccessor() {
        checkAlive();
        Pause current = pause;
        if (current == null) {
            return;
        }
        Watchdog.Wait wait = watchdog.begin(Thread.currentThread(), () -> "a successor of " + info);
        try {
            if (!isOver(current)) {
                throw new BackendGoneException(info + " is gone: it was detached, and no successor came in time.");
            }
        } finally {
            wait.end();
        }
    }

    private static boolean isOver(Pause pause) {
        while (true) {
            long deadline = pause.deadline().get();
            boolean over = Uninterruptibly.await(pause.over(), deadline - System.nanoTime());
            if (over || pause.deadline().get() == deadline) {
                return over;
            }
        }
    }

    /** Runs a user's code with a generation, which stays open meanwhile. That code may call {@link #enter} too. */
    public <R extends @Nullable Object> R inScope(Function<OpenBackend, R> body) {
        scopes.readLock().lock();
        try {
            OpenBackend generation = enter();
            try {
                return body.apply(generation);
            } finally {
                generation.exit();
            }
        } finally {
            scopes.readLock().unlock();
            closeIfDrained();
        }
    }

    public boolean hasEnded() {
        return endedBecause != null;
    }

    /** Throws {@link BackendGoneException} if the gate has ended. */
    public void checkAlive() {
        String reason = endedBecause;
        if (reason != null) {
            throw new BackendGoneException(reason);
        }
    }

    /** To be called after a handle was counted and before it is handed out, in case a drain has just missed it. */
    public void confirmNewHandle() {
        if (whileDraining != null) {
            synchronized (decision) {
                checkAlive();
            }
        }
    }

    /** To be called after a handle was closed, outside any call and any lock. */
    public void closeIfDrained() {
        Runnable check = whileDraining;
        if (check != null && !isInScope()) {
            check.run();
        }
    }

    /** Tells whether this thread is in a scope or is tearing the gate down, so that no other can make a call for it. */
    public boolean isHeldByCurrentThread() {
        Teardown current = teardown;
        return isInScope() || (current != null && current.thread() == Thread.currentThread());
    }

    boolean isInScope() {
        return scopes.getReadHoldCount() > 0;
    }

    /** Refuses a change that would wait for the calling thread itself. */
    void checkNotInScope() {
        if (isInScope()) {
            throw new BadArgumentException(info + " cannot be swapped or closed from inside withCapability.");
        }
    }

    @Nullable
    OpenBackend serving() {
        return serving;
    }

    /** Switches to a successor without holding any call back, then ends the predecessor once its calls have returned. */
    void handOver(OpenBackend successor) {
        OpenBackend predecessor = serving;
        info = successor.candidate().info();
        serving = successor;
        endPause();
        if (predecessor != null) {
            awaitCalls(predecessor);
            predecessor.detach();
        }
    }

    /** Holds the gate until the deadline and ends the serving generation, leaving its handles valid. */
    void detach(long timeoutNanos) {
        OpenBackend leaving = Objects.requireNonNull(serving);
        AtomicLong deadline = new AtomicLong();
        watchdog.during(() -> "the code inside withCapability of " + info + " to return", scopes.writeLock()::lock);
        try {
            deadline.set(System.nanoTime() + timeoutNanos);
            pause = new Pause(new CountDownLatch(1), deadline);
            serving = null;
        } finally {
            scopes.writeLock().unlock();
        }
        awaitCalls(leaving);
        leaving.detach();
        // One long call in flight must not use up the successor's time, and so cost every handle.
        deadline.set(System.nanoTime() + timeoutNanos);
    }

    /** Returns a wait for the present hold, which tells whether it was over before its deadline. */
    BooleanSupplier pauseOutcome() {
        Pause current = Objects.requireNonNull(pause);
        return () -> isOver(current);
    }

    /** Returns how long calls will go on waiting for a successor, if they are waiting. */
    Optional<Duration> pauseLeft() {
        return Optional.ofNullable(pause)
                .map(current -> DepartureStatus.until(current.deadline().get()));
    }

    void beginDrain(Runnable check) {
        whileDraining = check;
    }

    /** Ends the gate if the condition holds, and tells whether this call did. Calls in flight go on. */
    boolean endIf(BooleanSupplier condition, String reason) {
        synchronized (decision) {
            if (endClaimed || !condition.getAsBoolean()) {
                return false;
            }
            endClaimed = true;
            endedBecause = reason;
        }
        endPause();
        return true;
    }

    /** Refuses every new call, without waiting for anything. Whoever is closing the backend may still finish that. */
    public void abandon(String reason) {
        if (endedBecause == null) {
            endedBecause = reason;
        }
        abandoned = true;
        endPause();
    }

    private void endPause() {
        Pause current = pause;
        pause = null;
        if (current != null) {
            current.over().countDown();
        }
    }

    /** Releases the resources of a gate that has ended, and closes the generation that was serving. */
    void close(GatedResources resources) {
        OpenBackend last = Objects.requireNonNull(serving);
        serving = null;
        runThrough(last, resources::interrupt);
        awaitCalls(last);
        try {
            releaseThrough(last, resources);
        } finally {
            last.close();
        }
    }

    /** Releases resources through a generation that stays open afterwards. */
    void releaseThrough(OpenBackend generation, GatedResources resources) {
        runThrough(generation, resources::release);
    }

    /** Lets this thread alone through the gate. */
    private void runThrough(OpenBackend generation, Runnable step) {
        teardown = new Teardown(Thread.currentThread(), generation);
        try {
            watchdog.during(() -> info + " to release what it holds", step);
        } finally {
            teardown = null;
        }
    }
}
