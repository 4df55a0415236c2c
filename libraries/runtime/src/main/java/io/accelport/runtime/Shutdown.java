package io.accelport.runtime;

import io.accelport.registry.internal.table.Registry;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.VirtualThreads;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Closes an {@link Accelport} once, and makes every caller wait for that, or give up on it. */
final class Shutdown {
    static final long NO_TIMEOUT = Long.MAX_VALUE;

    private static final String THREAD = "accelport-close";
    private static final long ABANDONING_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final SharedServices core;
    private final Registry<BackendResources> registry;
    private final Discovery discovery;
    private final Supplier<List<OpenHandle>> openHandles;
    private final @Nullable Consumer<? super OpenHandle> leakListener;

    private final AtomicBoolean begun = new AtomicBoolean();
    private final AtomicBoolean abandoned = new AtomicBoolean();
    private final Set<Thread> closingThreads = ConcurrentHashMap.newKeySet();
    private final AtomicReference<List<OpenHandle>> unreportedLeaks = new AtomicReference<>(List.of());
    private final Map<Object, Runnable> firstActions = new ConcurrentHashMap<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile List<BackendResources> backends = List.of();

    Shutdown(
            SharedServices core,
            Registry<BackendResources> registry,
            Discovery discovery,
            Supplier<List<OpenHandle>> openHandles,
            @Nullable Consumer<? super OpenHandle> leakListener) {
        this.core = core;
        this.registry = registry;
        this.discovery = discovery;
        this.openHandles = openHandles;
        this.leakListener = leakListener;
    }

    Registration first(Runnable action) {
        Object key = new Object();
        firstActions.put(key, action);
        if (begun.get()) {
            runFirst(key);
        }
        return () -> firstActions.remove(key);
    }

    private void runFirst(Object key) {
        Runnable action = firstActions.remove(key);
        try {
            if (action != null) {
                action.run();
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(Accelport.class).warn("An action that was given to onClose failed", e);
        }
    }

    /** Tells whether everything was closed, and every callback has run. */
    boolean close(long timeoutNanos) {
        registry.checkNotInScope();
        if (closingThreads.contains(Thread.currentThread())) {
            return false;
        }
        long start = System.nanoTime();
        if (begun.compareAndSet(false, true)) {
            backends = core.liveResources();
            if (timeoutNanos != NO_TIMEOUT || VirtualThreads.isCurrent()) {
                // A thread for each type, so that a stuck device does not keep the other backends open.
                Executor ownThread = task -> CoreThreads.start(THREAD, () -> asCloser(task));
                ownThread.execute(() -> closeAll(timeoutNanos == NO_TIMEOUT ? Runnable::run : ownThread));
            } else {
                asCloser(() -> closeAll(Runnable::run));
            }
        }
        if (!Uninterruptibly.await(over, timeoutNanos)) {
            abandon(timeoutNanos);
        }
        return !abandoned.get() && core.callbacks().awaitAll(timeoutNanos - (System.nanoTime() - start));
    }

    /** An interrupt is set aside, since it would close any file that a plugin or a class loader touches. */
    private void asCloser(Runnable task) {
        boolean interrupted = Thread.interrupted();
        closingThreads.add(Thread.currentThread());
        try {
            task.run();
        } finally {
            closingThreads.remove(Thread.currentThread());
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void closeAll(Executor forEachType) {
        try (discovery) {
            registry.stopTrials();
            core.watchdog()
                    .during(
                            () -> "the actions that were given to onClose",
                            () -> firstActions.keySet().forEach(this::runFirst));
            core.watchdog().during(() -> "a swap from a watched folder to end", discovery::stopWatching);
            try {
                unreportedLeaks.set(openHandles.get());
            } finally {
                registry.close(forEachType);
            }
        } finally {
            backends = List.of();
            end();
        }
    }

    private void abandon(long timeoutNanos) {
        if (!abandoned.compareAndSet(false, true)) {
            return;
        }
        LoggerFactory.getLogger(Accelport.class)
                .warn(
                        "Accelport did not close within {} ms, and abandons what is left. Its memory stays allocated "
                                + "until the work ends. {}",
                        TimeUnit.NANOSECONDS.toMillis(timeoutNanos),
                        core.watchdog().describeWaits());
        CountDownLatch failed = new CountDownLatch(1);
        List<BackendResources> left = backends;
        left.forEach(backend -> backend.gate().abandon(reasonFor(backend)));
        // Failing the futures takes locks that a thread may hold inside a driver that hangs.
        CoreThreads.start(THREAD, () -> {
            left.forEach(backend -> backend.abandon(reasonFor(backend)));
            failed.countDown();
        });
        Uninterruptibly.await(failed, ABANDONING_NANOS);
        registry.refuseNewWork();
        end();
    }

    private static String reasonFor(BackendResources backend) {
        return backend.gate().info() + " is gone: Accelport was closed, and abandoned the work that did not finish.";
    }

    private void end() {
        try {
            List<OpenHandle> leaks = unreportedLeaks.getAndSet(List.of());
            Consumer<? super OpenHandle> listener = leakListener;
            if (listener == null) {
                LeakReport.log(leaks);
            } else {
                Executor queue = core.callbacks().newListenerQueue();
                leaks.forEach(leak -> queue.execute(() -> listener.accept(leak)));
            }
        } finally {
            core.watchdog().close();
            core.callbacks().shutDown();
            over.countDown();
        }
    }
}
