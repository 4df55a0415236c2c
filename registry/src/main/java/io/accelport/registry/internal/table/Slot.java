package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import io.accelport.spi.internal.CoreThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The candidates of one device type, and the choice among them. None is opened until the type is first needed. */
final class Slot<T extends GatedResources> {
    private final ReentrantLock lock = new ReentrantLock();
    private final SwapCoordinator<T> swaps;
    private final Watchdog watchdog;
    private final DeviceType type;

    /** Best first. Replaced as a whole, so that readers need no lock. */
    private volatile List<Candidate> candidates = List.of();

    /** Whether the type has been needed. From then on every change takes effect at once. */
    private boolean wanted;

    private volatile boolean closed;

    /** Counts vacancies, so that the timer of an earlier one cannot end a later one. */
    private long pendingHandovers;

    Slot(RegistryOwner<T> owner, DeviceType type, Consumer<@Nullable T> publish) {
        this.type = type;
        watchdog = owner.watchdog();
        swaps = new SwapCoordinator<>(owner, publish);
    }

    List<Candidate> candidates() {
        return candidates;
    }

    List<Draining> drains() {
        return swaps.drains();
    }

    @Nullable
    T resourcesIfOpen() {
        return swaps.resources();
    }

    /** Returns the resources that gets new work, opening the best candidate that can be opened if there is none yet. */
    @Nullable
    T resources() {
        T resources = swaps.resources();
        // Whoever holds the lock may be waiting for this thread: for its scope to end, or for a channel to stop.
        if (resources != null || closed || swaps.isInScopeOfDrain()) {
            return resources;
        }
        lock();
        try {
            wanted = true;
            fillIfEmpty();
            return swaps.resources();
        } finally {
            lock.unlock();
        }
    }

    /** Adds a candidate, which takes over if it is better than the active candidate or there is a pending handover. */
    void add(Candidate candidate) {
        if (addIfUnwanted(candidate)) {
            return;
        }
        change(() -> {
            insert(candidate);
            Candidate activeCandidate = swaps.activeCandidate();
            boolean takesOver = activeCandidate == null
                    ? swaps.awaitsSuccessor()
                    : Candidate.byRankAndVersion(candidate, activeCandidate) < 0;
            if (takesOver && candidate.isUsable()) {
                swaps.promote(candidate, false);
            }
        });
    }

    /** Discovery's case: until the type is needed there is no choice to make. */
    private boolean addIfUnwanted(Candidate candidate) {
        checkNotInScope();
        lock();
        try {
            boolean unwanted = !wanted && !closed && swaps.resources() == null && !swaps.awaitsSuccessor();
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
            if (swaps.activeCandidate() == predecessor) {
                insert(successor);
                if (successor.isUsable()) {
                    swaps.promote(successor, false);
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
        lock();
        try {
            if (!closed && candidates.contains(candidate)) {
                change(() -> {
                    if (swaps.activeCandidate() == candidate) {
                        retire(candidate, expectSuccessor);
                    }
                    delete(candidate);
                });
            }
        } finally {
            lock.unlock();
        }
    }

    private void retire(Candidate activeCandidate, boolean expectSuccessor) {
        if (expectSuccessor && (promoteBest(activeCandidate, true) || vacate())) {
            return;
        }
        if (!promoteBest(activeCandidate, false)) {
            // Marked first, or code that the drain runs could have it opened again.
            markRemoved(activeCandidate);
            swaps.drainActive();
        }
    }

    private boolean vacate() {
        BackendGate gate = swaps.vacate();
        if (gate == null) {
            return false;
        }
        long pendingHandover = ++pendingHandovers;
        BooleanSupplier filledInTime = gate.pauseOutcome();
        CoreThreads.start("accelport-handover-timeout", () -> {
            if (!filledInTime.getAsBoolean()) {
                expire(pendingHandover);
            }
        });
        return true;
    }

    private void expire(long pendingHandover) {
        lock();
        try {
            if (!closed && pendingHandover == pendingHandovers) {
                change(() -> swaps.abandonHandover("no successor came in time"));
            }
        } finally {
            lock.unlock();
        }
    }

    void checkNotInScope() {
        swaps.checkNotInScope();
    }

    void close() {
        lock();
        try {
            closed = true;
            swaps.close();
            for (Candidate candidate : candidates) {
                delete(candidate);
            }
        } finally {
            lock.unlock();
        }
    }

    private void change(Runnable change) {
        checkNotInScope();
        lock();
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

    private void lock() {
        if (!lock.tryLock()) {
            watchdog.during(() -> "another thread to open, swap or close a backend of the type " + type, lock::lock);
        }
    }

    private void fillIfEmpty() {
        if (wanted && !closed && swaps.resources() == null) {
            promoteBest(null, false);
            explainChoice();
        }
    }

    private boolean promoteBest(@Nullable Candidate except, boolean onlyByHandover) {
        for (Candidate candidate : candidates) {
            if (candidate != except && candidate.isUsable() && swaps.promote(candidate, onlyByHandover)) {
                return true;
            }
        }
        return false;
    }

    private void explainChoice() {
        Candidate activeCandidate = swaps.activeCandidate();
        if (activeCandidate == null) {
            return;
        }
        for (Candidate candidate : candidates) {
            if (candidate == activeCandidate) {
                candidate.mark(
                        BackendState.ACTIVE,
                        "It serves the type " + candidate.info().type() + ".");
            } else if (candidate.isUsable()) {
                boolean outranked = Candidate.byRankAndVersion(activeCandidate, candidate) < 0;
                candidate.mark(
                        BackendState.STANDBY,
                        activeCandidate.info() + " from "
                                + activeCandidate.status().source()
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
