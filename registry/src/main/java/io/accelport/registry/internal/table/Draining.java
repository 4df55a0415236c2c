package io.accelport.registry.internal.table;

import io.accelport.registry.Departure;
import io.accelport.registry.Drain;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.internal.CoreThreads;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A gate on its way out. Whichever thread closes its last handle, or revokes it, closes the backend. */
final class Draining implements Drain {
    private final BackendGate gate;
    private final GatedResources resources;
    private final RegistryOwner<?> owner;
    private final Candidate candidate;
    private final List<Draining> unfinished;
    private final Consumer<Departure> onRevoked;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile @Nullable Long deadline;

    /** The thread that has started the drain and has yet to {@link #proceed}. */
    private volatile @Nullable Thread starter;

    /** Joins the list of unfinished drains, and leaves it again when the backend has closed. */
    Draining(
            BackendGate gate,
            GatedResources resources,
            RegistryOwner<?> owner,
            List<Draining> unfinished,
            Consumer<Departure> onRevoked) {
        this.gate = gate;
        this.resources = resources;
        this.owner = owner;
        this.candidate = Objects.requireNonNull(gate.serving()).candidate();
        this.unfinished = unfinished;
        this.onRevoked = onRevoked;
        unfinished.add(this);
    }

    /** The event of a replacement tells of the drain already. */
    void start(boolean replaced) {
        if (!replaced && resources.hasOpenHandles()) {
            Event.draining(candidate, describeHandles()).publishTo(owner);
        }
        String reason = gate.info() + " is gone: it was replaced or removed, and has closed.";
        gate.beginDrain(() -> closeIf(() -> !resources.hasOpenHandles(), reason, false));
        starter = Thread.currentThread();
    }

    /** Does the part of this thread's start that can run users' code, such as a pool's source. No lock may be held. */
    void proceed() {
        if (Thread.currentThread().equals(starter)) {
            starter = null;
            resources.beginDrain();
            gate.closeIfDrained();
        }
    }

    /** Waits for the backend to close, and revokes its handles if the time runs out. */
    void finishWithin(Duration timeout) {
        deadline = System.nanoTime() + timeout.toNanos();
        boolean interrupted = false;
        try {
            await(timeout);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        revoke();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** As {@link #finishWithin}, on a thread of its own. */
    void limitTo(Duration timeout) {
        deadline = System.nanoTime() + timeout.toNanos();
        CoreThreads.start("accelport-drain-timeout", () -> finishWithin(timeout));
    }

    Candidate candidate() {
        return candidate;
    }

    Departure departure() {
        Optional<Duration> timeLeft = Optional.ofNullable(deadline).map(DepartureStatus::until);
        return new DepartureStatus(
                gate.info(),
                candidate.status().source(),
                Departure.Phase.DRAINING,
                timeLeft,
                "It closes with its last handle" + (timeLeft.isPresent() ? ", or is revoked. " : ". ")
                        + describeHandles());
    }

    private String describeHandles() {
        return "Open handles: " + String.join("; ", resources.describeOpenHandles()) + ".";
    }

    @Override
    public BackendInfo backend() {
        return gate.info();
    }

    @Override
    public List<String> blockers() {
        return gate.hasEnded() ? List.of() : resources.describeOpenHandles();
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        try {
            return closed.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return false;
        }
    }

    @Override
    public void revoke() {
        force(gate.info() + " is gone: its handles were revoked.", true);
    }

    void force(String reason, boolean revoking) {
        gate.checkNotInScope();
        closeIf(() -> true, reason, revoking);
        owner.watchdog().during(() -> "another thread to close " + gate.info(), closed::join);
    }

    BackendGate gate() {
        return gate;
    }

    private void closeIf(BooleanSupplier condition, String reason, boolean revoking) {
        if (!gate.endIf(condition, reason)) {
            return;
        }
        String lost = revoking && resources.hasOpenHandles() ? describeHandles() : "";
        try {
            gate.close(resources);
        } finally {
            resources.abandon(reason);
            if (!lost.isEmpty()) {
                onRevoked.accept(DepartureStatus.revoked(candidate, "Its memory was freed. " + lost));
            }
            unfinished.remove(this);
            Event.departed(gate.info(), (reason + " " + lost).strip(), !lost.isEmpty())
                    .publishTo(owner);
            closed.complete(true);
        }
    }

    @Override
    public String toString() {
        return gate.info() + ", held by " + blockers();
    }
}
