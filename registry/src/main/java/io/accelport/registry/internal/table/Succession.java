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
 * The lineages of one device type: the current one, those that drain, and orphans, whose backend left without a
 * successor. It moves handles between generations; {@link Slot} picks the candidates, and holds its lock for each change.
 */
final class Succession<T extends Tenant> {
    private final RegistryOwner<T> owner;
    private final Consumer<@Nullable T> publish;
    private final List<Draining> drains = new CopyOnWriteArrayList<>();
    private final List<Orphan> orphans = new ArrayList<>();
    private volatile @Nullable Current<T> current;

    /** Set while the current lineage waits for a successor. */
    private @Nullable Vacancy vacancy;

    private record Current<T>(Lineage lineage, T tenant) {}

    private record Vacancy(Estate estate, Map<Integer, Long> loans) {}

    private record Orphan(Estate estate, Tenant tenant) {}

    /** The consumer is told which tenant gets new work. */
    Succession(RegistryOwner<T> owner, Consumer<@Nullable T> publish) {
        this.owner = owner;
        this.publish = publish;
    }

    @Nullable
    T tenant() {
        Current<T> now = current;
        return now == null ? null : now.tenant();
    }

    /** Returns the candidate that serves, which is none during a vacancy. */
    @Nullable
    Candidate incumbent() {
        Current<T> now = current;
        Generation serving = now == null ? null : now.lineage().serving();
        return serving == null ? null : serving.candidate();
    }

    List<Draining> drains() {
        return drains;
    }

    boolean awaitsSuccessor() {
        return vacancy != null || !orphans.isEmpty();
    }

    /** Tells whether this thread is in a scope of a lineage that drains. */
    boolean isInScopeOfDrain() {
        for (Draining drain : drains) {
            if (drain.lineage().isInScope()) {
                return true;
            }
        }
        return false;
    }

    void checkNotInScope() {
        Current<T> now = current;
        if (now != null) {
            now.lineage().checkNotInScope();
        }
        for (Draining drain : drains) {
            drain.lineage().checkNotInScope();
        }
    }

    /**
     * Opens a candidate and makes it the one that serves. If that fails, the candidate says why and nothing has changed.
     *
     * @param onlyByHandover whether to pass over a candidate that cannot adopt the current handles
     */
    boolean promote(Candidate candidate, boolean onlyByHandover) {
        Current<T> before = current;
        Generation successor = null;
        boolean adopts;
        try {
            successor = Generation.open(candidate, owner, estates());
            Estate adopted = successor.adopted();
            adopts = before != null && adopted != null && adopted.lineage() == before.lineage();
            if (onlyByHandover && !adopts) {
                successor.discard();
                return false;
            }
            if (before != null) {
                SelfTest.run(
                        successor,
                        vacancy != null ? vacancy.loans() : before.tenant().lendForSelfTest(),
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
        }
        if (before != null && adopts) {
            BackendInfo predecessor = before.lineage().info();
            vacancy = null;
            before.lineage().handOver(successor);
            owner.publish(Event.handedOver(predecessor, candidate.info()));
        } else {
            startLineage(successor);
        }
        return true;
    }

    private List<Estate> estates() {
        List<Estate> estates = new ArrayList<>();
        Estate ofCurrent = vacancy != null ? vacancy.estate() : estateOfIncumbent();
        if (ofCurrent != null) {
            estates.add(ofCurrent);
        }
        orphans.forEach(orphan -> estates.add(orphan.estate()));
        return estates;
    }

    private @Nullable Estate estateOfIncumbent() {
        Current<T> now = current;
        Generation serving = now == null ? null : now.lineage().serving();
        return now == null || serving == null ? null : serving.estate(now.lineage());
    }

    private void startLineage(Generation first) {
        Estate adopted = first.adopted();
        for (Orphan orphan : List.copyOf(orphans)) {
            if (adopted != null && orphan.estate().lineage() == adopted.lineage()) {
                orphans.remove(orphan);
                adopted.lineage().releaseThrough(first, orphan.tenant());
            }
        }
        abandonVacancy("its successor cannot adopt its handles");
        Current<T> before = current;
        Lineage lineage = new Lineage(first);
        setCurrent(new Current<>(lineage, owner.moveIn(lineage)));
        if (before == null) {
            owner.publish(Event.arrived(lineage.info()));
        } else {
            owner.publish(Event.replaced(before.lineage().info(), lineage.info()));
            drainOf(before).start();
        }
    }

    /** Leaves the type without a backend, and lets the incumbent drain. */
    void drainIncumbent() {
        // Listed first, so that a thread in its scope finds it in one place or the other.
        Draining drain = drainOf(Objects.requireNonNull(current));
        setCurrent(null);
        drain.start();
    }

    /** Detaches the incumbent and holds its calls. Returns its lineage, or null if it cannot hand over. */
    @Nullable
    Lineage vacate() {
        Current<T> now = Objects.requireNonNull(current);
        Estate estate = estateOfIncumbent();
        if (estate == null) {
            return null;
        }
        // The loans are taken now, because later the tenant cannot reach the driver.
        vacancy = new Vacancy(estate, now.tenant().lendForSelfTest());
        now.lineage().detach(TimeUnit.NANOSECONDS.convert(owner.successorTimeout()));
        return now.lineage();
    }

    /** Stops waiting for a successor, if there is a vacancy. The driver keeps the memory until a later one frees it. */
    void abandonVacancy(String why) {
        Current<T> now = current;
        if (vacancy == null || now == null) {
            return;
        }
        orphans.add(new Orphan(vacancy.estate(), now.tenant()));
        vacancy = null;
        setCurrent(null);
        String reason = now.lineage().info() + " is gone: it was detached, and " + why + ".";
        now.lineage().endIf(() -> true, reason);
        now.tenant().abandon(reason);
        String report = reason + " Its driver still holds "
                + ByteSizes.format(now.tenant().reservedBytes())
                + ", which a later plugin for the same driver will free. Open handles: "
                + now.tenant().holders();
        LoggerFactory.getLogger(Succession.class).warn("{}", report);
        owner.publish(Event.departed(now.lineage().info(), report));
    }

    void close() {
        abandonVacancy("Accelport was closed");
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
        return new Draining(leaving.lineage(), leaving.tenant(), owner, drains);
    }

    private void setCurrent(@Nullable Current<T> next) {
        current = next;
        publish.accept(next == null ? null : next.tenant());
    }
}
