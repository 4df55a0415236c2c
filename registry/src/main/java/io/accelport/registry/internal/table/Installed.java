package io.accelport.registry.internal.table;

import io.accelport.registry.BackendStatus;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import java.time.Duration;

/** A user's handle on a candidate, which follows it through rollbacks. */
public record Installed(Registry<?> registry, Candidate candidate) implements Installation {
    @Override
    public BackendStatus status() {
        return candidate.latest().status();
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

    /** Removes the provider, though the active one only when the terms say. Calling it again sets new terms. */
    public void withdraw(Withdrawal terms) {
        registry.withdraw(candidate, terms);
    }

    /** Waits for a drain of this provider's backend, if there is one, and revokes it if the time runs out. */
    public void finishDrain(Duration timeout) {
        for (Drain drain : registry.drains()) {
            if (drain instanceof Draining own && own.candidate() == candidate.latest()) {
                own.finishWithin(timeout);
            }
        }
    }

    /** Tells whether the provider has been removed, and none of its code runs any more. */
    public boolean isReleased() {
        return candidate.latest().isReleased();
    }

    @Override
    public String toString() {
        return status().toString();
    }
}
