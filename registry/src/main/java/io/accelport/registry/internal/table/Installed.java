package io.accelport.registry.internal.table;

import io.accelport.registry.BackendStatus;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;

/** A user's handle on a candidate. */
record Installed(Registry<?> registry, Candidate candidate) implements Installation {
    @Override
    public BackendStatus status() {
        return candidate.status();
    }

    @Override
    public Installation replaceWith(BackendProvider successor) {
        Candidate next = registry.replace(candidate, ScanResult.of(successor, Registry.SOURCE_CODE));
        if (!next.isUsable()) {
            registry.remove(next, false);
            throw new BackendUnavailableException("The successor " + next.status(), next.failure());
        }
        return new Installed(registry, next);
    }

    @Override
    public void uninstall() {
        registry.remove(candidate, false);
    }

    @Override
    public void detach() {
        registry.remove(candidate, true);
    }

    @Override
    public String toString() {
        return status().toString();
    }
}
