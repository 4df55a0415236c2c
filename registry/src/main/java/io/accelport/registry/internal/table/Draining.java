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

/** A lineage on its way out. Whichever thread closes its last handle, or revokes it, closes the backend. */
final class Draining implements Drain {
    private final Lineage lineage;
    private final Tenant tenant;
    private final RegistryOwner<?> owner;
    private final List<Draining> unfinished;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    /** Joins the list of unfinished drains, and leaves it again when the backend has closed. */
    Draining(Lineage lineage, Tenant tenant, RegistryOwner<?> owner, List<Draining> unfinished) {
        this.lineage = lineage;
        this.tenant = tenant;
        this.owner = owner;
        this.unfinished = unfinished;
        unfinished.add(this);
    }

    void start() {
        String reason = lineage.info() + " is gone: it was replaced or removed, and has closed.";
        lineage.beginDrain(() -> closeIf(() -> !tenant.isHeld(), reason));
        tenant.beginDrain();
        lineage.closeIfDrained();
    }

    @Override
    public BackendInfo backend() {
        return lineage.info();
    }

    @Override
    public List<String> blockers() {
        return lineage.hasEnded() ? List.of() : tenant.holders();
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
        force(lineage.info() + " is gone: its handles were revoked.");
    }

    void force(String reason) {
        lineage.checkNotInScope();
        closeIf(() -> true, reason);
        closed.join();
    }

    Lineage lineage() {
        return lineage;
    }

    private void closeIf(BooleanSupplier condition, String reason) {
        if (!lineage.endIf(condition, reason)) {
            return;
        }
        try {
            lineage.close(tenant);
        } finally {
            tenant.abandon(reason);
            unfinished.remove(this);
            owner.publish(Event.departed(lineage.info(), reason));
            closed.complete(true);
        }
    }

    @Override
    public String toString() {
        return lineage.info() + ", held by " + blockers();
    }
}
