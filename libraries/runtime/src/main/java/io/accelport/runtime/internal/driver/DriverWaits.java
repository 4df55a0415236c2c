package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.table.BackendGate;
import io.accelport.spi.internal.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the driver calls that block for a device. The watchdog sees each one. A virtual thread would hold its carrier in
 * such a call, so it parks until the driver signals, or while one of a few platform threads makes the call for it.
 */
final class DriverWaits {
    private static final int MOST_THREADS = 16;
    private static final long SHORTEST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 4_000_000;

    private final BackendGate gate;
    private final CoreServices services;
    private final Semaphore threads = new Semaphore(MOST_THREADS);

    DriverWaits(BackendGate gate, CoreServices services) {
        this.gate = gate;
        this.services = services;
    }

    /** Inside a scope the device is bound to the carrier, so even a virtual thread must stay on it. */
    boolean mustPark() {
        return VirtualThreads.isCurrent() && !gate.isHeldByCurrentThread();
    }

    /** Makes a blocking call for which there is no event to wait on. */
    void await(Supplier<String> subject, Runnable blockingCall) {
        services.watchdog().during(subject, mustPark() ? () -> delegate(blockingCall, () -> false) : blockingCall);
    }

    void await(Supplier<String> subject, DriverEvent event, Runnable blockingCall) {
        services.watchdog().during(subject, mustPark() ? () -> park(event, blockingCall) : blockingCall);
    }

    private void park(DriverEvent event, Runnable blockingCall) {
        if (event.isFinished()) {
            return;
        }
        CountDownLatch signal = new CountDownLatch(1);
        boolean expectsSignal = event.signalWhenFinished(signal::countDown);
        while (expectsSignal) {
            expectsSignal = !Uninterruptibly.await(signal, Poller.SWEEP_NANOS);
            if (event.isFinished()) {
                return;
            }
        }
        delegate(blockingCall, event::isFinished);
    }

    /** While every thread is taken it polls, so that this wait does not depend on the work of others. */
    private void delegate(Runnable blockingCall, BooleanSupplier finished) {
        CountDownLatch returned = new CountDownLatch(1);
        for (long pause = SHORTEST_PAUSE_NANOS;
                !threads.tryAcquire();
                pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            Uninterruptibly.await(returned, pause);
            if (finished.getAsBoolean()) {
                return;
            }
        }
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        try {
            services.callbacks().ownThreads().execute(() -> {
                try {
                    blockingCall.run();
                } catch (RuntimeException | Error e) {
                    failure.set(e);
                } finally {
                    returned.countDown();
                }
            });
            Uninterruptibly.await(returned);
        } finally {
            threads.release();
        }
        if (failure.get() instanceof RuntimeException e) {
            throw e;
        } else if (failure.get() instanceof Error e) {
            throw e;
        }
    }
}
