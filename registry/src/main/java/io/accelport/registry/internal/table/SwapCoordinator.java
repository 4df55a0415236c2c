package io.accelport.registry.internal.table;

import io.accelport.registry.Departure;
import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.table.Trials.Purpose;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.Capability;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The gates of one device type: the current one, those that drain, and abandoned resources, whose backend left without a
 * successor. It moves handles between generations; {@link Slot} picks the candidates, and holds its lock for each change.
 */
final class SwapCoordinator<T extends GatedResources> {
    private final RegistryOwner<T> owner;
    private final Consumer<@Nullable T> publish;
    private final Trials trials;
    private final List<Draining> drains = new CopyOnWriteArrayList<>();
    private final List<Abandoned> abandoned = new ArrayList<>();
    private volatile @Nullable Current<T> current;

    /** Set while the current gate waits for a successor. */
    private volatile @Nullable PendingHandover pendingHandover;

    /** The latest backend that ended with open handles, until another arrives. */
    private volatile @Nullable Departure revoked;

    private record Current<T>(BackendGate gate, T resources) {}

    /** The candidate that left is retained, since only its code can free the memory if Accelport closes meanwhile. */
    private record PendingHandover(Candidate left, HandoverState handoverState, Map<Integer, Long> selfTestMemory) {}

    private record Abandoned(HandoverState handoverState, GatedResources resources) {}

    /** The consumer is told which resources gets new work. */
    SwapCoordinator(RegistryOwner<T> owner, Trials trials, Consumer<@Nullable T> publish) {
        this.trials = trials;
        this.owner = owner;
        this.publish = publish;
    }

    @Nullable
    T resources() {
        Current<T> now = current;
        return now == null ? null : now.resources();
    }

    /** Returns the candidate that serves, which is none during a pending handover. */
    @Nullable
    Candidate activeCandidate() {
        Current<T> now = current;
        OpenBackend serving = now == null ? null : now.gate().serving();
        return serving == null ? null : serving.candidate();
    }

    List<Draining> drains() {
        return drains;
    }

    boolean awaitsSuccessor() {
        return pendingHandover != null || !abandoned.isEmpty();
    }

    /** Tells whether this thread is in a scope of a gate that drains. */
    boolean isInScopeOfDrain() {
        for (Draining drain : drains) {
            if (drain.gate().isInScope()) {
                return true;
            }
        }
        return false;
    }

    boolean isInScope() {
        Current<T> now = current;
        return (now != null && now.gate().isInScope()) || isInScopeOfDrain();
    }

    void checkNotInScope() {
        Current<T> now = current;
        if (now != null) {
            now.gate().checkNotInScope();
        }
        for (Draining drain : drains) {
            drain.gate().checkNotInScope();
        }
    }

    /** Lists what is waiting with its calls held, draining or revoked. */
    List<Departure> departures() {
        List<Departure> departures = new ArrayList<>();
        PendingHandover pending = pendingHandover;
        if (pending != null) {
            departures.add(new DepartureStatus(
                    pending.left().info(),
                    pending.left().status().source(),
                    Departure.Phase.WAITING,
                    pending.handoverState().gate().pauseLeft(),
                    "It was detached. Calls wait for a successor to adopt its handles, which are lost otherwise."));
        }
        drains.forEach(drain -> departures.add(drain.departure()));
        Optional.ofNullable(revoked).ifPresent(departures::add);
        return departures;
    }

    boolean canHandOver() {
        return activeHandoverState() != null;
    }

    /** How a candidate is to take over. */
    enum Way {
        /** By a handover if it can, and otherwise with a drain. */
        ANY,
        /** It is passed over unless it can adopt the current handles. */
        ONLY_BY_HANDOVER,
        /** As {@link #ANY}, but with no device open it starts afresh, so that all of its options apply. */
        RENEWAL,
        /** As {@link #ANY}, for a caller who needs the type and has none. */
        FIRST_USE
    }

    /** Opens a candidate and makes it the one that serves. If that fails, nothing has changed. */
    boolean promote(Candidate candidate, Way way, Consumer<Throwable> onFailure) {
        Current<T> before = current;
        Map<Integer, Long> lent = selfTestMemory();
        Set<Class<? extends Capability>> inUse = capabilitiesInUse();
        List<HandoverState> offered = way == Way.RENEWAL && lent.isEmpty() ? List.of() : handoverStates();
        // While calls are held, rests and a warm-up would only make them wait longer.
        boolean callsAreHeld = pendingHandover != null;
        Duration warmUpWithin = before == null || callsAreHeld ? null : owner.openTimeout();
        Supplier<OpenBackend> open = () -> {
            if (callsAreHeld) {
                Pacing.stop();
            }
            return OpenBackend.open(candidate, owner, offered);
        };
        Trial trial = new Trial(candidate, true, open, (backend, test) -> {
            if (way != Way.ONLY_BY_HANDOVER || adopts(backend, before)) {
                test.warmUp(warmUpWithin);
                test.beside(before == null ? null : before.resources());
                test.run(lent, adopts(backend, before), inUse);
            }
        });
        Purpose purpose = before != null ? Purpose.SWAP : way == Way.FIRST_USE ? Purpose.FIRST_USE : Purpose.ARRIVAL;
        OpenBackend successor = trials.run(candidate, purpose, trial, onFailure);
        if (successor == null) {
            return false;
        }
        if (before != null && adopts(successor, before)) {
            BackendInfo predecessor = before.gate().info();
            endPendingHandover();
            before.gate().handOver(successor);
            Event.handedOver(predecessor, candidate).publishTo(owner);
        } else if (way == Way.ONLY_BY_HANDOVER) {
            successor.discard();
            return false;
        } else {
            openNewGate(successor);
        }
        return true;
    }

    /**
     * Rehearses a swap: opens a candidate beside the active one, self-tests it and ends it. Returns what that showed, or
     * null after a failure.
     *
     * @param mayOpenDevice whether to test on device 0 if none is in use
     */
    @Nullable
    String verify(Candidate candidate, boolean mayOpenDevice, Consumer<Throwable> onFailure) {
        Current<T> before = current;
        Map<Integer, Long> lent = selfTestMemory();
        Map<Integer, Long> devices = lent.isEmpty() && mayOpenDevice ? Map.of(0, 0L) : lent;
        Set<Class<? extends Capability>> inUse = capabilitiesInUse();
        List<HandoverState> offered = handoverStates();
        Trial trial =
                new Trial(candidate, false, () -> OpenBackend.open(candidate, owner, offered), (backend, test) -> {
                    test.beside(before == null ? null : before.resources());
                    // One round, so that a rehearsal makes every call that the swap would.
                    test.warmUp(Duration.ZERO);
                    test.run(devices, adopts(backend, before), inUse);
                });
        OpenBackend ended = trials.run(candidate, Purpose.VERIFICATION, trial, onFailure);
        if (ended == null) {
            return null;
        }
        return (devices.isEmpty() ? "It opened, with no device in use to test on." : "It passed its self-test.")
                + (before == null || adopts(ended, before) ? "" : " It cannot adopt the live handles.");
    }

    /** Opens the active candidate afresh with other options, and ends it. Throws if they cannot be put into force. */
    void rehearse(Function<String, Optional<String>> options) {
        Candidate active = activeCandidate();
        Current<T> now = current;
        if (active == null || now == null) {
            return;
        }
        Trial trial = new Trial(
                active, false, () -> OpenBackend.open(active, owner, options, List.of()), (backend, test) -> {});
        OpenBackend ended = trials.run(active, Purpose.VERIFICATION, trial, failure -> {
            throw new BadArgumentException(
                    active.info() + " does not open with these options: " + PluginFailures.describe(failure));
        });
        int count = Objects.requireNonNull(ended).deviceCount();
        if (count != now.gate().deviceCount() && !selfTestMemory().isEmpty()) {
            throw new BadArgumentException("These options give " + active.info() + " " + count
                    + " devices, but it is in use with " + now.gate().deviceCount() + ". Drain it first.");
        }
    }

    private static boolean adopts(OpenBackend successor, @Nullable Current<?> before) {
        HandoverState adopted = successor.adopted();
        return before != null && adopted != null && adopted.gate() == before.gate();
    }

    private Map<Integer, Long> selfTestMemory() {
        PendingHandover pending = pendingHandover;
        Current<T> now = current;
        return pending != null
                ? pending.selfTestMemory()
                : now == null ? Map.of() : now.resources().allocateForSelfTest();
    }

    private Set<Class<? extends Capability>> capabilitiesInUse() {
        PendingHandover pending = pendingHandover;
        Current<T> now = current;
        OpenBackend serving = now == null ? null : now.gate().serving();
        return pending != null
                ? pending.handoverState().capabilitiesInUse()
                : serving == null ? Set.of() : serving.capabilitiesInUse();
    }

    private void endPendingHandover() {
        PendingHandover pending = pendingHandover;
        pendingHandover = null;
        if (pending != null) {
            pending.left().release();
        }
    }

    private List<HandoverState> handoverStates() {
        List<HandoverState> handoverStates = new ArrayList<>();
        PendingHandover pending = pendingHandover;
        HandoverState ofCurrent = pending != null ? pending.handoverState() : activeHandoverState();
        if (ofCurrent != null) {
            handoverStates.add(ofCurrent);
        }
        abandoned.forEach(leftover -> handoverStates.add(leftover.handoverState()));
        return handoverStates;
    }

    private @Nullable HandoverState activeHandoverState() {
        Current<T> now = current;
        OpenBackend serving = now == null ? null : now.gate().serving();
        return now == null || serving == null ? null : serving.handoverState(now.gate());
    }

    private void openNewGate(OpenBackend first) {
        HandoverState adopted = first.adopted();
        for (Abandoned leftover : List.copyOf(abandoned)) {
            if (adopted != null && leftover.handoverState().gate() == adopted.gate()) {
                abandoned.remove(leftover);
                adopted.gate().releaseThrough(first, leftover.resources());
            }
        }
        revoked = null;
        abandonHandover("its successor cannot adopt its handles");
        Current<T> before = current;
        BackendGate gate = new BackendGate(first);
        setCurrent(new Current<>(gate, owner.createResources(gate)));
        if (before == null) {
            Event.arrived(first.candidate()).publishTo(owner);
        } else {
            Event.replaced(before.gate().info(), first.candidate()).publishTo(owner);
            drainOf(before).start(true);
        }
    }

    /** Leaves the type without a backend, and lets the active candidate drain. */
    void drainActive() {
        // Listed first, so that a thread in its scope finds it in one place or the other.
        Draining drain = drainOf(Objects.requireNonNull(current));
        setCurrent(null);
        drain.start(false);
    }

    /** Detaches the active candidate and holds its calls. Returns its gate, or null if it cannot hand over. */
    @Nullable
    BackendGate vacate() {
        Current<T> now = Objects.requireNonNull(current);
        HandoverState handoverState = activeHandoverState();
        if (handoverState == null) {
            return null;
        }
        // The self-test allocations are taken now, because later the resources cannot reach the driver.
        Candidate leaving = Objects.requireNonNull(activeCandidate());
        leaving.retain();
        pendingHandover =
                new PendingHandover(leaving, handoverState, now.resources().allocateForSelfTest());
        now.gate().detach(TimeUnit.NANOSECONDS.convert(owner.successorTimeout()));
        return now.gate();
    }

    /** Stops waiting for a successor, if there is a pending handover. The driver keeps the memory until a later one frees it. */
    void abandonHandover(String why) {
        abandonHandover(why, null);
    }

    /** With a generation that has adopted the handles, the memory is freed now. */
    private void abandonHandover(String why, @Nullable OpenBackend releaser) {
        Current<T> now = current;
        PendingHandover pending = pendingHandover;
        if (pending == null || now == null) {
            return;
        }
        String reason = now.gate().info() + " is gone: it was detached, and " + why + ".";
        String detail = releaser != null
                ? ""
                : "Its driver still holds " + ByteSizes.format(now.resources().reservedBytes())
                        + ", which a later plugin for the same driver will free. Open handles: "
                        + now.resources().describeOpenHandles();
        revoked = DepartureStatus.revoked(pending.left(), "It was detached, and " + why + ". " + detail);
        endPendingHandover();
        setCurrent(null);
        now.gate().endIf(() -> true, reason);
        now.resources().abandon(reason);
        try {
            if (releaser == null) {
                abandoned.add(new Abandoned(pending.handoverState(), now.resources()));
            } else {
                try {
                    now.gate().releaseThrough(releaser, now.resources());
                } finally {
                    releaser.close();
                }
            }
        } finally {
            Event.departed(now.gate().info(), (reason + " " + detail).strip(), releaser == null)
                    .publishTo(owner);
        }
    }

    /** Opens the plugin that was detached once more, to free what it left. */
    private @Nullable OpenBackend reopenDetached() {
        PendingHandover pending = pendingHandover;
        if (pending == null) {
            return null;
        }
        Candidate left = pending.left();
        List<HandoverState> offered = List.of(pending.handoverState());
        OpenBackend again = new Trial(left, true, () -> OpenBackend.open(left, owner, offered), (backend, test) -> {})
                .run(owner.openTimeout());
        if (again != null && again.adopted() == null) {
            again.discard();
            return null;
        }
        return again;
    }

    void close() {
        abandonHandover("Accelport was closed", reopenDetached());
        Current<T> before = current;
        if (before != null) {
            drainOf(before);
            setCurrent(null);
        }
        for (Draining drain : drains) {
            drain.force(drain.backend() + " is gone: Accelport was closed.", false);
        }
    }

    private Draining drainOf(Current<T> leaving) {
        return new Draining(leaving.gate(), leaving.resources(), owner, drains, departure -> revoked = departure);
    }

    private void setCurrent(@Nullable Current<T> next) {
        current = next;
        publish.accept(next == null ? null : next.resources());
    }
}
