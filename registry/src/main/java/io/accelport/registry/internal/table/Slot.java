package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import io.accelport.registry.Departure;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.table.SwapCoordinator.Way;
import io.accelport.registry.internal.table.Withdrawal.Patience;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import io.accelport.spi.internal.CoreThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The candidates of one device type, and the choice among them. None is opened until the type is first needed. */
final class Slot<T extends GatedResources> {
    private final ReentrantLock lock = new ReentrantLock();
    private final RegistryOwner<T> owner;
    private final Inspections inspections;
    private final DeviceType type;
    private final Trials trials;
    private final SwapCoordinator<T> swaps;
    private final Ranking ranking = new Ranking();
    private final Predecessor predecessor = new Predecessor();

    /** Set while the active candidate serves on after its jar or bundle has gone. */
    private volatile @Nullable Grace grace;

    /** Whether the type has been needed. From then on every change takes effect at once. */
    private boolean wanted;

    private volatile boolean closed;

    /** Counts the pending handovers, so that the timer of an earlier one cannot end a later one. */
    private long pendingHandovers;

    Slot(RegistryOwner<T> owner, Inspections inspections, DeviceType type, Consumer<@Nullable T> publish) {
        this.owner = owner;
        this.inspections = inspections;
        this.type = type;
        trials = new Trials(owner);
        swaps = new SwapCoordinator<>(owner, trials, publish);
    }

    List<Candidate> candidates() {
        return ranking.bestFirst();
    }

    List<Draining> drains() {
        return swaps.drains();
    }

    Trials trials() {
        return trials;
    }

    List<Departure> departures() {
        List<Departure> departures = new ArrayList<>(swaps.departures());
        Optional.ofNullable(grace).ifPresent(waiting -> departures.add(0, waiting.departure()));
        return departures;
    }

    @Nullable
    T resourcesIfOpen() {
        return swaps.resources();
    }

    /** Returns the resources that get new work, opening the best candidate that can be opened if there are none yet. */
    @Nullable
    T resources(Way way) {
        T resources = swaps.resources();
        // Whoever holds the lock may be waiting for this thread: for its scope to end, or for a channel to stop.
        if (resources != null || closed || swaps.isInScopeOfDrain()) {
            return resources;
        }
        lock();
        try {
            wanted = true;
            fillIfEmpty(way);
            return swaps.resources();
        } finally {
            unlock();
        }
    }

    /** Adds a candidate. It takes over if it is better than the active one or that is leaving, and is verified if not. */
    void add(Candidate candidate) {
        if (addIfUnwanted(candidate)) {
            return;
        }
        change(() -> {
            ranking.insert(candidate);
            Candidate active = swaps.activeCandidate();
            boolean takesOver = active == null
                    ? swaps.awaitsSuccessor()
                    : grace != null || Candidate.byRankAndVersion(candidate, active) < 0;
            if (candidate.isUsable() && takesOver) {
                promote(candidate, Way.ANY);
            } else if (candidate.isUsable() && active != null) {
                verify(candidate, false);
            }
            Grace waiting = grace;
            if (waiting != null && waiting.isTimed() && !candidate.isUsable()) {
                setGrace(new Grace(waiting.candidate, waiting.terms, candidate, owner.successorTimeout()));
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
                ranking.insert(candidate);
            }
            return unwanted;
        } finally {
            unlock();
        }
    }

    /** Adds a successor, and removes its predecessor unless the successor is unusable or fails to take over from it. */
    void replace(Candidate given, Candidate successor) {
        change(() -> {
            Candidate old = listed(given, "replaced");
            if (swaps.activeCandidate() == old) {
                ranking.insert(successor);
                if (successor.isUsable()) {
                    promote(successor, Way.ANY);
                }
            } else {
                add(successor);
            }
            if (successor.isUsable()) {
                delete(old, true);
            }
        });
    }

    /**
     * Removes a candidate.
     *
     * @param expectSuccessor whether handles that no standby can adopt wait for a successor, instead of draining
     */
    void remove(Candidate given, boolean expectSuccessor) {
        ifListed(given, candidate -> {
            if (swaps.activeCandidate() == candidate) {
                setGrace(null);
                retire(candidate, expectSuccessor);
            }
            delete(candidate, false);
        });
    }

    /** Removes a candidate, though the active one only when its terms say. Calling it again sets new terms. */
    void withdraw(Candidate given, Withdrawal terms) {
        ifListed(given, candidate -> {
            if (swaps.activeCandidate() != candidate) {
                delete(candidate, false);
                return;
            }
            setGrace(new Grace(candidate, terms, null, owner.successorTimeout()));
            if (terms.patience() == Patience.STANDBY_FIRST) {
                promoteBest(candidate, swaps.canHandOver() ? Way.ONLY_BY_HANDOVER : Way.ANY);
            }
        });
    }

    private void setGrace(@Nullable Grace next) {
        Optional.ofNullable(grace).ifPresent(Grace::end);
        grace = next;
        if (next != null) {
            next.start(expired -> ifListed(next.candidate, candidate -> {
                if (grace == expired) {
                    remove(candidate, false);
                    limitDrainOf(expired);
                }
            }));
        }
    }

    private void limitDrainOf(Grace ended) {
        Duration limit = ended.terms.revokeAfter();
        for (Draining drain : swaps.drains()) {
            if (limit != null && drain.candidate() == ended.candidate) {
                drain.limitTo(limit);
            }
        }
    }

    /** Rehearses a swap to a candidate, also to one that has failed before. */
    void verify(Candidate given) {
        change(() -> {
            Candidate candidate = listed(given, "verified");
            if (candidate != swaps.activeCandidate() && candidate.canOpen()) {
                verify(candidate, true);
            }
        });
    }

    /** Verifies the standbys that were found before the type was needed, unless a change is under way. */
    void verifyNewStandbys() {
        if (lock.isHeldByCurrentThread() || swaps.isInScope() || !lock.tryLock()) {
            return;
        }
        try {
            if (closed) {
                return;
            }
            for (Candidate candidate : candidates()) {
                if (swaps.activeCandidate() != null
                        && candidate.status().state() == BackendState.STANDBY
                        && candidate.verdict().isEmpty()) {
                    verify(candidate, false);
                }
            }
            ranking.explain(swaps.activeCandidate(), grace);
        } finally {
            unlock();
        }
    }

    private void verify(Candidate candidate, boolean mayOpenDevice) {
        String verdict = swaps.verify(candidate, mayOpenDevice, failure -> {
            if (!(failure instanceof Trial.Cancelled)) {
                refuse(candidate, failure);
            }
        });
        if (verdict != null) {
            candidate.pass(verdict);
            LoggerFactory.getLogger(Slot.class).info("{} stands by. {}", candidate, verdict);
        }
    }

    /** Makes a candidate the active one, whatever its rank, or throws. */
    void promote(Candidate given) {
        change(() -> promoteOrThrow(listed(given, "promoted")));
    }

    private void promoteOrThrow(Candidate candidate) {
        wanted = true;
        if (candidate != swaps.activeCandidate() && !(candidate.canOpen() && promote(candidate, Way.ANY))) {
            throw new BackendUnavailableException("Nothing has changed: " + candidate.status(), candidate.failure());
        }
    }

    /** Cancels the swap that is under way or, if there is none, undoes the last. Returns who serves then. */
    Candidate rollBack() {
        checkNotInScope();
        boolean cancelled = trials.cancel("The swap was rolled back before it had finished.");
        change(() -> {
            if (!cancelled) {
                goBack();
            }
        });
        return Optional.ofNullable(swaps.activeCandidate())
                .orElseThrow(() -> new BackendUnavailableException("No backend serves the type " + type + " now."));
    }

    private void goBack() {
        Candidate active = swaps.activeCandidate();
        Candidate standby = predecessor.installed();
        if (grace != null) {
            throw new BadArgumentException(active + " has not been replaced, and still serves. Install it again, or"
                    + " another plugin of its type.");
        }
        if (standby != null) {
            promoteOrThrow(standby);
            return;
        }
        ScanResult archived = active == null ? null : predecessor.restore();
        if (active == null || archived == null) {
            throw new BadArgumentException("The type " + type + " has no earlier provider to roll back to.");
        }
        Candidate restored = inspections.examine(archived);
        if (!restored.isUsable() || !promote(restored, Way.ANY)) {
            restored.release();
            throw new BackendUnavailableException("Nothing has changed: " + restored.status(), restored.failure());
        }
        ranking.insert(restored);
        active.rollBackTo(restored);
        delete(active, true);
    }

    void rehearse(Function<String, Optional<String>> options) {
        change(() -> swaps.rehearse(options));
    }

    /** Puts new options into force: the active candidate succeeds itself, and those that failed to open try again. */
    void renew() {
        change(() -> {
            Candidate active = swaps.activeCandidate();
            for (Candidate candidate : candidates()) {
                if (candidate.status().state() == BackendState.UNAVAILABLE) {
                    candidate.pass("");
                }
            }
            if (active != null) {
                swaps.promote(
                        active,
                        Way.RENEWAL,
                        failure -> LoggerFactory.getLogger(Slot.class)
                                .warn(
                                        "{} keeps its old options until its next swap: {}",
                                        active,
                                        PluginFailures.describe(failure)));
            }
        });
    }

    private boolean promote(Candidate candidate, Way way) {
        Candidate before = swaps.activeCandidate();
        if (!swaps.promote(candidate, way, failure -> refuse(candidate, failure))) {
            return false;
        }
        candidate.pass("It has served before.");
        if (before != null) {
            predecessor.swapped(before, candidate);
        }
        Grace ended = grace;
        if (ended != null) {
            setGrace(null);
            delete(ended.candidate, true);
            limitDrainOf(ended);
        }
        return true;
    }

    /** A missing driver is no refusal unless the plugin was to replace one that works. */
    private void refuse(Candidate candidate, Throwable failure) {
        candidate.fail(failure);
        if (!trials.isStopped()
                && (swaps.resources() != null || candidate.status().state() == BackendState.BROKEN)) {
            Event.refused(candidate).publishTo(owner);
        }
    }

    private void retire(Candidate active, boolean expectSuccessor) {
        if (expectSuccessor && (promoteBest(active, Way.ONLY_BY_HANDOVER) || vacate())) {
            return;
        }
        if (!promoteBest(active, Way.ANY)) {
            // Marked first, or code that the drain runs could have it opened again.
            Ranking.markRemoved(active);
            predecessor.forget();
            swaps.drainActive();
        }
    }

    private boolean vacate() {
        BackendGate gate = swaps.vacate();
        if (gate == null) {
            return false;
        }
        predecessor.forget();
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
            unlock();
        }
    }

    void checkNotInScope() {
        swaps.checkNotInScope();
    }

    /** Nothing changes once the slot is closed, so the backends close without the lock, and may run users' code. */
    void close() {
        lock();
        try {
            if (closed) {
                return;
            }
            closed = true;
            setGrace(null);
            predecessor.forget();
        } finally {
            unlock();
        }
        swaps.close();
        candidates().forEach(ranking::delete);
    }

    private Candidate listed(Candidate given, String verb) {
        Candidate candidate = given.latest();
        if (!candidates().contains(candidate)) {
            throw new BadArgumentException(candidate.info() + " has been removed, so it cannot be " + verb + ".");
        }
        return candidate;
    }

    private void ifListed(Candidate given, Consumer<Candidate> change) {
        checkNotInScope();
        lock();
        try {
            if (!closed && candidates().contains(given.latest())) {
                change(() -> change.accept(given.latest()));
            }
        } finally {
            unlock();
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
            fillIfEmpty(Way.ANY);
            ranking.explain(swaps.activeCandidate(), grace);
        } finally {
            unlock();
        }
    }

    private void lock() {
        if (!lock.tryLock()) {
            owner.watchdog()
                    .during(() -> "another thread to open, swap or close a backend of the type " + type, lock::lock);
        }
    }

    private void unlock() {
        lock.unlock();
        if (!lock.isHeldByCurrentThread()) {
            swaps.drains().forEach(Draining::proceed);
        }
    }

    private void fillIfEmpty(Way way) {
        if (wanted && !closed && swaps.resources() == null) {
            promoteBest(null, way);
            ranking.explain(swaps.activeCandidate(), grace);
        }
    }

    private boolean promoteBest(@Nullable Candidate except, Way way) {
        for (Candidate candidate : candidates()) {
            if (candidate != except && candidate.isUsable() && promote(candidate, way)) {
                return true;
            }
        }
        return false;
    }

    private void delete(Candidate candidate, boolean replaced) {
        predecessor.leaving(candidate, replaced);
        ranking.delete(candidate);
        Grace waiting = grace;
        if (waiting != null && waiting.refused == candidate) {
            setGrace(new Grace(waiting.candidate, waiting.terms, null, owner.successorTimeout()));
        }
    }
}
