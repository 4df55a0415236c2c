package io.accelport.registry.internal.table;

import io.accelport.registry.Drain;
import io.accelport.spi.BackendInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** A gate on its way out. Whichever thread closes its last handle, or revokes it, closes the backend. */
final class Draining implements Drain {
    private final BackendGate gate;
    private final GatedResources resources;
    private final RegistryOwner<?> owner;
    private final List<Draining> unfinished;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    /** Joins the list of unfinished drains, and leaves it again when the backend has closed. */
    Draining(BackendGate gate, GatedResources resources, RegistryOwner<?> owner, List<Draining> unfinished) {
        this.gate = gate;
        this.resources = resources;
        this.owner = owner;
        this.unfinished = unfinished;
        unfinished.add(this);
    }

    void start() {
        String reason = gate.info() + " is gone: it was replaced or removed, and has closed.";
        gate.beginDrain(() -> closeIf(() -> !resources.hasOpenHandles(), reason));
        resources.beginDrain();
        gate.closeIfDrained();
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
        force(gate.info() + " is gone: its handles were revoked.");
    }

    void force(String reason) {
        gate.checkNotInScope();
        closeIf(() -> true, reason);
        owner.watchdog().during(() -> "another thread to close " + gate.info(), closed::join);
    }

    BackendGate gate() {
        return gate;
    }

    private void closeIf(BooleanSupplier condition, String reason) {
        if (!gate.endIf(condition, reason)) {
            return;
        }
        try {
            gate.close(resources);
        } finally {
            resources.abandon(reason);
            unfinished.remove(this);
            owner.publish(Event.departed(gate.info(), reason));
            closed.complete(true);
        }
    }

    @Override
    public String toString() {
        return gate.info() + ", held by " + blockers();
    }
}
