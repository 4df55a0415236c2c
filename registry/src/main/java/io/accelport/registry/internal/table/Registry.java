package io.accelport.registry.internal.table;

import io.accelport.registry.BackendStatus;
import io.accelport.registry.Departure;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import io.accelport.registry.internal.table.SwapCoordinator.Way;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table from device type to the resources that get its new work. Any thread may call. */
public final class Registry<T extends GatedResources> implements AutoCloseable {
    /** The source of a provider that was handed over as an object. */
    public static final String SOURCE_CODE = "code";

    private final RegistryOwner<T> owner;
    private final String searched;
    private final Inspections inspections;
    private final ConcurrentNavigableMap<String, Slot<T>> slots = new ConcurrentSkipListMap<>();

    /** Candidates that never got as far as naming a type. */
    private final List<Candidate> typeless = new CopyOnWriteArrayList<>();

    /** By {@link DeviceType#index}. Replaced as a whole, so that a lookup is one volatile read. */
    private volatile @Nullable Object[] active = new Object[0];

    private volatile Runnable afterNewVersion = () -> {};
    private volatile boolean closed;

    /** The text says where providers were looked for, and ends the error for a type that has none. */
    public Registry(RegistryOwner<T> owner, String searched) {
        this.owner = owner;
        this.searched = searched;
        inspections = new Inspections(owner);
    }

    /**
     * Returns the resources for a type, opening its backend on first use.
     *
     * @throws BackendUnavailableException if no provider of the type can be opened
     */
    // Only resources are stored in the array.
    @SuppressWarnings("unchecked")
    public T lookup(DeviceType type) {
        @Nullable Object[] table = active;
        Object resources = type.index() < table.length ? table[type.index()] : null;
        return resources != null ? (T) resources : open(type);
    }

    /** Returns a token, to compare by identity, that stays the same for as long as every {@link #lookup}'s answer does. */
    public Object version() {
        return active;
    }

    /** Sets what runs, under a lock, each time that the {@link #version} has changed. */
    public void onNewVersion(Runnable action) {
        afterNewVersion = action;
    }

    private T open(DeviceType type) {
        checkOpen();
        Slot<T> slot = slots.get(type.name());
        T resources = slot == null ? null : slot.resources(Way.FIRST_USE);
        if (resources != null) {
            return resources;
        }
        checkOpen();
        List<Candidate> failed = slot == null ? List.of() : slot.candidates();
        if (failed.isEmpty()) {
            throw new BackendUnavailableException("No provider has the device type '" + type + "'. " + whatWasSeen());
        }
        StringBuilder message = new StringBuilder("No backend of the type '" + type + "' can be used.");
        failed.forEach(candidate -> message.append(' ').append(candidate.status()));
        throw new BackendUnavailableException(message.toString(), failed.get(0).failure());
    }

    /** Says where providers were looked for, and which were found. */
    public String whatWasSeen() {
        List<String> seen = new ArrayList<>();
        for (Candidate candidate : candidates()) {
            seen.add(
                    candidate.hasInfo() && candidate.isUsable()
                            ? candidate.info().toString()
                            : candidate.status().toString());
        }
        return "Searched " + searched + ". Providers seen: " + (seen.isEmpty() ? "none" : String.join("; ", seen))
                + ". If the plugins were merged into one jar, merge their service files too ("
                + ServiceScan.serviceFile()
                + ").";
    }

    /** Opens every type that need not be asked for, and returns all resources that get new work, by type name. */
    public List<T> openAll() {
        checkOpen();
        List<T> allResources = new ArrayList<>();
        for (Slot<T> slot : slots.values()) {
            T resources = opensUnasked(slot) && !slot.trials().isBusyInBackground()
                    ? slot.resources(Way.FIRST_USE)
                    : slot.resourcesIfOpen();
            if (resources != null) {
                allResources.add(resources);
            }
        }
        checkOpen();
        return allResources;
    }

    private static boolean opensUnasked(Slot<?> slot) {
        for (Candidate candidate : slot.candidates()) {
            if (candidate.isUsable()) {
                return !candidate.info().onlyOnRequest();
            }
        }
        return false;
    }

    /** Lists every candidate, by type and then best first, without opening any. */
    public List<Candidate> candidates() {
        List<Candidate> all = new ArrayList<>();
        for (Slot<T> slot : slots.values()) {
            all.addAll(slot.candidates());
        }
        all.addAll(typeless);
        return all;
    }

    /** Opens what need not be asked for, verifies the standbys, and says what became of each provider. */
    public List<BackendStatus> report() {
        openAll();
        slots.values().forEach(Slot::verifyNewStandbys);
        return candidates().stream().map(Candidate::status).toList();
    }

    public List<Drain> drains() {
        List<Drain> drains = new ArrayList<>();
        slots.values().forEach(slot -> drains.addAll(slot.drains()));
        return List.copyOf(drains);
    }

    public List<Departure> departures() {
        return slots.values().stream()
                .flatMap(slot -> slot.departures().stream())
                .toList();
    }

    /** Adds a scan result. It is opened now only if its type is in use. */
    public Candidate add(ScanResult scanResult) {
        return add(inspections.examine(scanResult));
    }

    private Candidate add(Candidate candidate) {
        try {
            if (candidate.hasInfo()) {
                slotOf(candidate).add(candidate);
            } else {
                addTypeless(candidate);
            }
        } catch (RuntimeException refused) {
            candidate.release();
            throw refused;
        }
        return candidate;
    }

    /** Adds a scan result and settles its type at once, so that its status is the final one. */
    public Candidate install(ScanResult scanResult) {
        return install(examineArrival(scanResult));
    }

    private Candidate install(Candidate candidate) {
        settle(add(candidate));
        return candidate;
    }

    private Candidate examineArrival(ScanResult scanResult) {
        Candidate candidate = inspections.examine(scanResult);
        if (!candidate.isUsable() && !inspections.isStopped()) {
            Event.refused(candidate).publishTo(owner);
        }
        return candidate;
    }

    /** Installs a scan result, in place of an earlier provider of its type if one of these is. */
    public Candidate update(List<Candidate> earlier, ScanResult scanResult) {
        Candidate successor = examineArrival(scanResult);
        for (Candidate candidate : earlier) {
            if (candidate.latest().isUsable()
                    && successor.hasInfo()
                    && successor.info().type() == candidate.info().type()) {
                return replace(candidate, successor);
            }
        }
        return install(successor);
    }

    /** Returns a user's handle on a candidate. */
    public Installation installation(Candidate candidate) {
        return new Installed(this, candidate);
    }

    /**
     * Installs a successor and removes its predecessor, whatever their ranks. A successor that is not {@link
     * Candidate#isUsable} afterwards has changed nothing, and stays in the report until it is removed.
     *
     * @throws BadArgumentException if it is of another type, or the predecessor has been removed
     */
    public Candidate replace(Candidate predecessor, ScanResult scanResult) {
        if (!predecessor.hasInfo()) {
            Candidate successor = install(scanResult);
            remove(predecessor, false);
            return successor;
        }
        return replace(predecessor, examineArrival(scanResult));
    }

    private Candidate replace(Candidate predecessor, Candidate successor) {
        try {
            if (!successor.hasInfo()) {
                addTypeless(successor);
            } else if (successor.info().type() != predecessor.info().type()) {
                throw new BadArgumentException(
                        successor.info() + " cannot replace " + predecessor.info() + ", which is of another type.");
            } else {
                settle(predecessor);
                slotOf(predecessor).replace(predecessor, successor);
            }
        } catch (RuntimeException refused) {
            successor.release();
            throw refused;
        }
        return successor;
    }

    /** Removes a candidate, as {@link Installation#detach} or {@link Installation#uninstall} does. */
    public void remove(Candidate candidate, boolean expectSuccessor) {
        Slot<T> slot = candidate.hasInfo() ? slots.get(candidate.info().type().name()) : null;
        if (slot != null) {
            slot.remove(candidate, expectSuccessor);
        } else if (typeless.remove(candidate)) {
            candidate.release();
        }
    }

    /** Removes a candidate, though the active one only when the terms say. */
    public void withdraw(Candidate candidate, Withdrawal terms) {
        Slot<T> slot = candidate.hasInfo() ? slots.get(candidate.info().type().name()) : null;
        if (slot != null) {
            slot.withdraw(candidate, terms);
        } else {
            remove(candidate, false);
        }
    }

    /** Rehearses a swap to a provider, and returns its new status. */
    public BackendStatus verify(BackendStatus provider) {
        Candidate candidate = named(provider);
        if (candidate.hasInfo()) {
            slotOf(candidate).verify(candidate);
        }
        return candidate.status();
    }

    /** Makes a provider the active one of its type, and returns its new status. */
    public BackendStatus promote(BackendStatus provider) {
        Candidate candidate = named(provider);
        if (!candidate.hasInfo()) {
            throw new BackendUnavailableException("Nothing has changed: " + candidate.status());
        }
        slotOf(candidate).promote(candidate);
        return candidate.status();
    }

    /** Cancels or undoes a type's last swap, and returns the status of the provider that serves then. */
    public BackendStatus rollBack(DeviceType type) {
        checkOpen();
        Slot<T> slot = slots.get(type.name());
        if (slot == null) {
            throw new BadArgumentException("No provider has the device type '" + type + "'.");
        }
        return slot.rollBack().status();
    }

    /** Throws {@link BadArgumentException} unless a type's active backend, if it has one, can take these options. */
    public void rehearse(DeviceType type, Function<String, Optional<String>> options) {
        checkOpen();
        Optional.ofNullable(slots.get(type.name())).ifPresent(slot -> slot.rehearse(options));
    }

    /** Puts the owner's present options into force for a type. */
    public void renew(DeviceType type) {
        Optional.ofNullable(slots.get(type.name())).ifPresent(Slot::renew);
    }

    private Candidate named(BackendStatus provider) {
        checkOpen();
        return candidates().stream()
                .filter(candidate -> candidate.isNamedBy(provider))
                .findFirst()
                .orElseThrow(() -> new BadArgumentException(
                        provider.name() + " from " + provider.source() + " is not installed here."));
    }

    /** Gives up on every plugin that is being opened, now or later, so that none holds up a close. */
    public synchronized void stopTrials() {
        inspections.stop();
        slots.values().forEach(slot -> slot.trials().stop());
    }

    /** Revokes every handle, closes every backend and releases every provider. */
    @Override
    public void close() {
        close(Runnable::run);
    }

    /** As {@link #close()}, with each device type closed by a task of an executor. */
    public void close(Executor executor) {
        checkNotInScope();
        refuseNewWork();
        stopTrials();
        List<CompletableFuture<?>> closing = new ArrayList<>();
        slots.values().forEach(slot -> closing.add(CompletableFuture.runAsync(slot::close, executor)));
        Failures failures = new Failures();
        closing.forEach(type -> failures.attempt(type::join));
        typeless.forEach(candidate -> failures.attempt(() -> remove(candidate, false)));
        failures.throwIfAny();
    }

    /** Makes every call that would open or install a backend throw from now on. */
    public synchronized void refuseNewWork() {
        closed = true;
    }

    /** Refuses a close that would wait for the calling thread itself. */
    public void checkNotInScope() {
        for (Slot<T> slot : slots.values()) {
            slot.checkNotInScope();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new BackendGoneException("Accelport has been closed.");
        }
    }

    private void settle(Candidate candidate) {
        Slot<T> slot = candidate.hasInfo() ? slots.get(candidate.info().type().name()) : null;
        if (slot != null && opensUnasked(slot)) {
            slot.resources(Way.ANY);
        }
    }

    private synchronized void addTypeless(Candidate candidate) {
        checkOpen();
        typeless.add(candidate);
    }

    private synchronized Slot<T> slotOf(Candidate candidate) {
        checkOpen();
        DeviceType type = candidate.info().type();
        Slot<T> slot = slots.get(type.name());
        if (slot == null) {
            slot = new Slot<>(owner, inspections, type, resources -> publish(type, resources));
            if (inspections.isStopped()) {
                slot.trials().stop();
            }
            slots.put(type.name(), slot);
        }
        return slot;
    }

    private synchronized void publish(DeviceType type, @Nullable T resources) {
        @Nullable Object[] table = Arrays.copyOf(active, Math.max(active.length, type.index() + 1));
        table[type.index()] = resources;
        active = table;
        afterNewVersion.run();
    }
}
