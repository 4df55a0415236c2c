package io.accelport.registry.internal.table;

import io.accelport.spi.BackendInfo;
import io.accelport.spi.ByteSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The gates of one device type: the current one, those that drain, and abandoned resources, whose backend left without a
 * successor. It moves handles between generations; {@link Slot} picks the candidates, and holds its lock for each change.
 */
final class SwapCoordinator<T extends GatedResources> {
    private final RegistryOwner<T> owner;
    private final Consumer<@Nullable T> publish;
    private final List<Draining> drains = new CopyOnWriteArrayList<>();
    private final List<Abandoned> abandoned = new ArrayList<>();
    private volatile @Nullable Current<T> current;

    /** Set while the current gate waits for a successor. */
    private @Nullable PendingHandover pendingHandover;

    private record Current<T>(BackendGate gate, T resources) {}

    private record PendingHandover(HandoverState handoverState, Map<Integer, Long> selfTestMemory) {}

    private record Abandoned(HandoverState handoverState, GatedResources resources) {}

    /** The consumer is told which resources gets new work. */
    SwapCoordinator(RegistryOwner<T> owner, Consumer<@Nullable T> publish) {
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

    void checkNotInScope() {
        Current<T> now = current;
        if (now != null) {
            now.gate().checkNotInScope();
        }
        for (Draining drain : drains) {
            drain.gate().checkNotInScope();
        }
    }

    /**
     * Opens a candidate and makes it the one that serves. If that fails, the candidate says why and nothing has changed.
     *
     * @param onlyByHandover whether to pass over a candidate that cannot adopt the current handles
     */
    boolean promote(Candidate candidate, boolean onlyByHandover) {
        Current<T> before = current;
        OpenBackend successor = null;
        boolean adopts;
        Watchdog.Wait wait = owner.watchdog()
                .begin(Thread.currentThread(), () -> candidate.info() + " to open and pass its self-test");
        try {
            successor = OpenBackend.open(candidate, owner, handoverStates());
            HandoverState adopted = successor.adopted();
            adopts = before != null && adopted != null && adopted.gate() == before.gate();
            if (onlyByHandover && !adopts) {
                successor.discard();
                return false;
            }
            if (before != null) {
                SelfTest.run(
                        successor,
                        pendingHandover != null
                                ? pendingHandover.selfTestMemory()
                                : before.resources().allocateForSelfTest(),
                        adopts);
            }
        } catch (Throwable e) {
            candidate.fail(e);
            if (successor != null) {
                successor.discard();
            }
            if (before != null) {
                owner.publish(Event.refused(candidate.info(), candidate.status().reason()));
            }
            return false;
        } finally {
            wait.end();
        }
        if (before != null && adopts) {
            BackendInfo predecessor = before.gate().info();
            pendingHandover = null;
            before.gate().handOver(successor);
            owner.publish(Event.handedOver(predecessor, candidate.info()));
        } else {
            openNewGate(successor);
        }
        return true;
    }

    private List<HandoverState> handoverStates() {
        List<HandoverState> handoverStates = new ArrayList<>();
        HandoverState ofCurrent = pendingHandover != null ? pendingHandover.handoverState() : activeHandoverState();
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
        abandonHandover("its successor cannot adopt its handles");
        Current<T> before = current;
        BackendGate gate = new BackendGate(first);
        setCurrent(new Current<>(gate, owner.createResources(gate)));
        if (before == null) {
            owner.publish(Event.arrived(gate.info()));
        } else {
            owner.publish(Event.replaced(before.gate().info(), gate.info()));
            drainOf(before).start();
        }
    }

    /** Leaves the type without a backend, and lets the active candidate drain. */
    void drainActive() {
        // Listed first, so that a thread in its scope finds it in one place or the other.
        Draining drain = drainOf(Objects.requireNonNull(current));
        setCurrent(null);
        drain.start();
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
        pendingHandover = new PendingHandover(handoverState, now.resources().allocateForSelfTest());
        now.gate().detach(TimeUnit.NANOSECONDS.convert(owner.successorTimeout()));
        return now.gate();
    }

    /** Stops waiting for a successor, if there is a pending handover. The driver keeps the memory until a later one frees it. */
    void abandonHandover(String why) {
        Current<T> now = current;
        if (pendingHandover == null || now == null) {
            return;
        }
        abandoned.add(new Abandoned(pendingHandover.handoverState(), now.resources()));
        pendingHandover = null;
        setCurrent(null);
        String reason = now.gate().info() + " is gone: it was detached, and " + why + ".";
        now.gate().endIf(() -> true, reason);
        now.resources().abandon(reason);
        String report = reason + " Its driver still holds "
                + ByteSizes.format(now.resources().reservedBytes())
                + ", which a later plugin for the same driver will free. Open handles: "
                + now.resources().describeOpenHandles();
        LoggerFactory.getLogger(SwapCoordinator.class).warn("{}", report);
        owner.publish(Event.departed(now.gate().info(), report));
    }

    void close() {
        abandonHandover("Accelport was closed");
        Current<T> before = current;
        if (before != null) {
            drainOf(before);
            setCurrent(null);
        }
        for (Draining drain : drains) {
            drain.force(drain.backend() + " is gone: Accelport was closed.");
        }
    }

    private Draining drainOf(Current<T> leaving) {
        return new Draining(leaving.gate(), leaving.resources(), owner, drains);
    }

    private void setCurrent(@Nullable Current<T> next) {
        current = next;
        publish.accept(next == null ? null : next.resources());
    }
}
