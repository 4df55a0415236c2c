package io.accelport.registry.internal.table;

import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.internal.CoreThreads;
import io.accelport.spi.internal.Uninterruptibly;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Turns scan results into candidates. A jar's or bundle's provider is created and asked who it is on a thread of its own,
 * so that one which is stuck holds up neither the next plugin nor a close.
 */
final class Inspections {
    private final RegistryOwner<?> owner;
    private final Set<CountDownLatch> running = ConcurrentHashMap.newKeySet();
    private volatile boolean stopped;

    Inspections(RegistryOwner<?> owner) {
        this.owner = owner;
    }

    Candidate examine(ScanResult found) {
        Duration limit = owner.openTimeout();
        return limit != null && found.awaitsCreation() ? examineWithin(limit, found) : Candidate.examine(found, owner);
    }

    private Candidate examineWithin(Duration limit, ScanResult found) {
        AtomicReference<@Nullable Candidate> outcome = new AtomicReference<>();
        CountDownLatch decided = new CountDownLatch(1);
        Thread worker = CoreThreads.create("accelport-inspection", () -> {
            Candidate candidate = Pacing.call(() -> Candidate.examine(found, owner));
            if (!outcome.compareAndSet(null, candidate)) {
                candidate.release();
            }
            decided.countDown();
        });
        worker.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        worker.start();
        running.add(decided);
        if (!stopped) {
            Uninterruptibly.await(decided, limit.toNanos());
        }
        running.remove(decided);
        if (outcome.get() == null && outcome.compareAndSet(null, abandoned(found, limit, worker))) {
            worker.interrupt();
        }
        return Objects.requireNonNull(outcome.get());
    }

    private Candidate abandoned(ScanResult found, Duration limit, Thread worker) {
        String problem = stopped
                ? "Accelport was closed."
                : found.name() + " did not describe itself within " + DepartureStatus.seconds(limit) + ". It was in "
                        + Trial.placeOf(worker) + ". If it is only slow, raise the open timeout and install it again.";
        return Candidate.examine(ScanResult.broken(found.name(), found.source(), problem), owner);
    }

    /** Gives up on every provider that is being examined, now or later. */
    void stop() {
        stopped = true;
        running.forEach(CountDownLatch::countDown);
    }

    boolean isStopped() {
        return stopped;
    }
}
