package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The candidates of one device type, and the choice among them. None is opened until the type is first needed. */
final class Slot<T extends Tenant> {
    private final ReentrantLock lock = new ReentrantLock();
    private final Succession<T> succession;

    /** Best first. Replaced as a whole, so that readers need no lock. */
    private volatile List<Candidate> candidates = List.of();

    /** Whether the type has been needed. From then on every change takes effect at once. */
    private boolean wanted;

    private volatile boolean closed;

    /** Counts vacancies, so that the timer of an earlier one cannot end a later one. */
    private long vacancies;

    Slot(RegistryOwner<T> owner, Consumer<@Nullable T> publish) {
        succession = new Succession<>(owner, publish);
    }

    List<Candidate> candidates() {
        return candidates;
    }

    List<Draining> drains() {
        return succession.drains();
    }

    @Nullable
    T tenantIfOpen() {
        return succession.tenant();
    }

    /** Returns the tenant that gets new work, opening the best candidate that can be opened if there is none yet. */
    @Nullable
    T tenant() {
        T tenant = succession.tenant();
        // Whoever holds the lock may be waiting for this thread: for its scope to end, or for a channel to stop.
        if (tenant != null || closed || succession.isInScopeOfDrain()) {
            return tenant;
        }
        lock.lock();
        try {
            wanted = true;
            fillIfEmpty();
            return succession.tenant();
        } finally {
            lock.unlock();
        }
    }

    /** Adds a candidate, which takes over if it is better than the incumbent or there is a vacancy. */
    void add(Candidate candidate) {
        if (addIfUnwanted(candidate)) {
            return;
        }
        change(() -> {
            insert(candidate);
            Candidate incumbent = succession.incumbent();
            boolean takesOver = incumbent == null
                    ? succession.awaitsSuccessor()
                    : Candidate.byRankAndVersion(candidate, incumbent) < 0;
            if (takesOver && candidate.isUsable()) {
                succession.promote(candidate, false);
            }
        });
    }

    /** Discovery's case: until the type is needed there is no choice to make. */
    private boolean addIfUnwanted(Candidate candidate) {
        checkNotInScope();
        lock.lock();
        try {
            boolean unwanted = !wanted && !closed && succession.tenant() == null && !succession.awaitsSuccessor();
            if (unwanted) {
                insert(candidate);
            }
            return unwanted;
        } finally {
            lock.unlock();
        }
    }

    /** Adds a successor, and removes its predecessor unless the successor is unusable or fails to take over from it. */
    void replace(Candidate predecessor, Candidate successor) {
        change(() -> {
            if (!candidates.contains(predecessor)) {
                throw new BadArgumentException(predecessor.info() + " has been removed, so it cannot be replaced.");
            }
            if (succession.incumbent() == predecessor) {
                insert(successor);
                if (successor.isUsable()) {
                    succession.promote(successor, false);
                }
            } else {
                add(successor);
            }
            if (successor.isUsable()) {
                delete(predecessor);
            }
        });
    }

    /**
     * Removes a candidate.
     *
     * @param expectSuccessor whether handles that no standby can adopt wait for a successor, instead of draining
     */
    void remove(Candidate candidate, boolean expectSuccessor) {
        checkNotInScope();
        lock.lock();
        try {
            if (!closed && candidates.contains(candidate)) {
                change(() -> {
                    if (succession.incumbent() == candidate) {
                        retire(candidate, expectSuccessor);
                    }
                    delete(candidate);
                });
            }
        } finally {
            lock.unlock();
        }
    }

    private void retire(Candidate incumbent, boolean expectSuccessor) {
        if (expectSuccessor && (promoteBest(incumbent, true) || vacate())) {
            return;
        }
        if (!promoteBest(incumbent, false)) {
            // Marked first, or code that the drain runs could have it opened again.
            markRemoved(incumbent);
            succession.drainIncumbent();
        }
    }

    private boolean vacate() {
        Lineage lineage = succession.vacate();
        if (lineage == null) {
            return false;
        }
        long vacancy = ++vacancies;
        BooleanSupplier filledInTime = lineage.holdOutcome();
        CoreThreads.start("accelport-vacancy", () -> {
            if (!filledInTime.getAsBoolean()) {
                expire(vacancy);
            }
        });
        return true;
    }

    private void expire(long vacancy) {
        lock.lock();
        try {
            if (!closed && vacancy == vacancies) {
                change(() -> succession.abandonVacancy("no successor came in time"));
            }
        } finally {
            lock.unlock();
        }
    }

    void checkNotInScope() {
        succession.checkNotInScope();
    }

    void close() {
        lock.lock();
        try {
            closed = true;
            succession.close();
            for (Candidate candidate : candidates) {
                delete(candidate);
            }
        } finally {
            lock.unlock();
        }
    }

    private void change(Runnable change) {
        checkNotInScope();
        lock.lock();
        try {
            if (closed) {
                throw new BackendGoneException("Accelport has been closed.");
            }
            change.run();
            fillIfEmpty();
            explainChoice();
        } finally {
            lock.unlock();
        }
    }

    private void fillIfEmpty() {
        if (wanted && !closed && succession.tenant() == null) {
            promoteBest(null, false);
            explainChoice();
        }
    }

    private boolean promoteBest(@Nullable Candidate except, boolean onlyByHandover) {
        for (Candidate candidate : candidates) {
            if (candidate != except && candidate.isUsable() && succession.promote(candidate, onlyByHandover)) {
                return true;
            }
        }
        return false;
    }

    private void explainChoice() {
        Candidate incumbent = succession.incumbent();
        if (incumbent == null) {
            return;
        }
        for (Candidate candidate : candidates) {
            if (candidate == incumbent) {
                candidate.mark(
                        BackendState.ACTIVE,
                        "It serves the type " + candidate.info().type() + ".");
            } else if (candidate.isUsable()) {
                boolean outranked = Candidate.byRankAndVersion(incumbent, candidate) < 0;
                candidate.mark(
                        BackendState.STANDBY,
                        incumbent.info() + " from " + incumbent.status().source()
                                + (outranked ? " has a higher rank or version." : " serves this type."));
            }
        }
    }

    private void insert(Candidate candidate) {
        List<Candidate> more = new ArrayList<>(candidates);
        int place = more.size();
        while (place > 0 && Candidate.byPreference(candidate, more.get(place - 1)) < 0) {
            place--;
        }
        more.add(place, candidate);
        candidates = List.copyOf(more);
    }

    private void delete(Candidate candidate) {
        List<Candidate> fewer = new ArrayList<>(candidates);
        fewer.remove(candidate);
        candidates = List.copyOf(fewer);
        markRemoved(candidate);
        candidate.release();
    }

    private static void markRemoved(Candidate candidate) {
        if (candidate.isUsable()) {
            candidate.mark(BackendState.UNAVAILABLE, "It has been removed.");
        }
    }
}
