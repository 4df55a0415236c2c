package io.accelport.registry.internal.table;

import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.validation.HandleTable;
import io.accelport.registry.internal.validation.Validation;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceType;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.TransportConverter;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Kernels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One open backend. A caller gets it from {@link BackendGate#enter}, and keeps nothing from it after {@link #exit}. */
public final class OpenBackend {
    private final Candidate candidate;
    private final Watchdog watchdog;
    private final Backend backend;
    private final @Nullable HandoverState adopted;
    private final @Nullable HandleTable handleTable;
    private final DeviceGuardProvider devices;
    private final AllocatorHooks memory;
    private final StreamProvider streams;
    private final TransportConverter transport;
    private final int deviceCount;

    /** These two change while a device is bound, where a virtual thread must not wait for a lock. */
    private final AtomicReference<Map<Class<?>, Capability>> required = new AtomicReference<>(Map.of());

    private final Set<Class<? extends Capability>> capabilitiesInUse;
    private final CallCounter calls = new CallCounter();
    private volatile @Nullable Kernels kernels;

    private OpenBackend(
            Candidate candidate,
            Watchdog watchdog,
            Backend backend,
            @Nullable HandoverState adopted,
            @Nullable HandleTable handleTable) {
        this.candidate = candidate;
        this.watchdog = watchdog;
        this.backend = backend;
        this.adopted = adopted;
        this.handleTable = handleTable;
        devices = Objects.requireNonNull(backend.devices(), "devices() returned null");
        memory = Objects.requireNonNull(backend.memory(), "memory() returned null");
        streams = Objects.requireNonNull(backend.streams(), "streams() returned null");
        transport = Objects.requireNonNull(backend.transport(), "transport() returned null");
        deviceCount = devices.count();
        capabilitiesInUse =
                adopted != null ? adopted.capabilitiesInUse() : new ConcurrentSkipListSet<>(OpenBackend::byName);
        if (deviceCount <= 0) {
            throw new BackendUnavailableException("Its driver reports no device.");
        }
        if (adopted != null) {
            checkCanAdopt(adopted);
        }
        candidate.retain();
    }

    /** Opens a candidate, and lets it adopt one of the handover states. Throws whatever the plugin does, keeping nothing. */
    static OpenBackend open(Candidate candidate, RegistryOwner<?> owner, List<HandoverState> offered) {
        DeviceType type = candidate.info().type();
        return open(candidate, owner, name -> owner.option(type, name), offered);
    }

    static OpenBackend open(
            Candidate candidate,
            RegistryOwner<?> owner,
            Function<String, Optional<String>> options,
            List<HandoverState> offered) {
        PluginContext context = new PluginContext(owner, candidate.info().type(), options, offered);
        Optional<Validation> validation = Validation.askedFor(context);
        Backend backend;
        HandoverState adopted;
        try {
            backend = Objects.requireNonNull(candidate.provider().open(context), "open() returned null");
        } finally {
            adopted = context.withdrawOffer();
        }
        try {
            if (validation.isEmpty()) {
                return new OpenBackend(candidate, owner.watchdog(), backend, adopted, null);
            }
            HandleTable handleTable =
                    adopted != null && adopted.handleTable() != null ? adopted.handleTable() : new HandleTable();
            return new OpenBackend(
                    candidate,
                    owner.watchdog(),
                    validation.get().wrap(backend, candidate.info(), handleTable),
                    adopted,
                    handleTable);
        } catch (Throwable e) {
            end(backend, candidate.info(), adopted == null);
            throw e;
        }
    }

    private static int byName(Class<?> one, Class<?> other) {
        return one.getName().compareTo(other.getName());
    }

    private void checkCanAdopt(HandoverState handoverState) {
        if (!capability(Handover.class).map(Handover::domain).equals(Optional.of(handoverState.domain()))) {
            throw new UnsupportedFeatureException("It took over a predecessor's state without declaring its domain.");
        }
        if (deviceCount != handoverState.deviceCount()) {
            throw new UnsupportedFeatureException(
                    "It has " + deviceCount + " devices, but its predecessor has " + handoverState.deviceCount() + ".");
        }
        handoverState.capabilitiesInUse().forEach(this::require);
    }

    public DeviceGuardProvider devices() {
        return devices;
    }

    public AllocatorHooks memory() {
        return memory;
    }

    public StreamProvider streams() {
        return streams;
    }

    public TransportConverter transport() {
        return transport;
    }

    public String driver() {
        return backend.driver();
    }

    public <T extends Capability> Optional<T> capability(Class<T> type) {
        return backend.capability(type);
    }

    /** Returns one of the SPI's own capabilities, which every successor must then have as well. */
    public <T extends Capability> T require(Class<T> type) {
        Map<Class<?>, Capability> before = Objects.requireNonNull(required.get());
        Capability known = before.get(type);
        if (known == null) {
            known = capability(type)
                    .orElseThrow(() -> new UnsupportedFeatureException(
                            candidate.info() + " lacks the capability " + type.getSimpleName() + "."));
            capabilitiesInUse.add(type);
            Map<Class<?>, Capability> after = new HashMap<>(before);
            after.put(type, known);
            required.compareAndSet(before, after); // A thread that loses only looks it up again next time.
        }
        return type.cast(known);
    }

    /** As {@link #require}, without the lookup on a hot path. */
    public Kernels kernels() {
        Kernels known = kernels;
        if (known == null) {
            known = require(Kernels.class);
            kernels = known;
        }
        return known;
    }

    /** Ends a call. The thread that entered must be the one to exit. */
    public void exit() {
        calls.exit();
    }

    void enter() {
        calls.enter();
    }

    void awaitCalls(List<BooleanSupplier> others) {
        watchdog.during(() -> "the calls in flight in " + candidate.info() + " to return", () -> {
            calls.awaitNone();
            others.forEach(CallCounter::awaitEnd);
        });
    }

    Watchdog watchdog() {
        return watchdog;
    }

    Candidate candidate() {
        return candidate;
    }

    Set<Class<? extends Capability>> capabilitiesInUse() {
        return capabilitiesInUse;
    }

    int deviceCount() {
        return deviceCount;
    }

    @Nullable
    HandoverState adopted() {
        return adopted;
    }

    /** Returns what a successor could adopt, or null for a backend that cannot hand over. */
    @Nullable
    HandoverState handoverState(BackendGate gate) {
        try {
            return capability(Handover.class)
                    .map(it -> new HandoverState(
                            gate, it.domain(), it.state(), deviceCount, capabilitiesInUse, handleTable))
                    .orElse(null);
        } catch (Throwable e) {
            LoggerFactory.getLogger(OpenBackend.class)
                    .warn("{} cannot hand over: {}", candidate.info(), PluginFailures.describe(e));
            return null;
        }
    }

    /** Ends a generation whose handles live on with another. */
    void detach() {
        end(backend, candidate.info(), false);
        candidate.release();
    }

    /** Ends the last generation of a gate. */
    void close() {
        watchdog.during(() -> candidate.info() + " to close its driver", () -> end(backend, candidate.info(), true));
        candidate.release();
    }

    /** Ends a successor that was refused, without harming the state that it may share with its predecessor. */
    void discard() {
        end(backend, candidate.info(), adopted == null);
        candidate.release();
    }

    private static void end(Backend backend, BackendInfo info, boolean ownsDriver) {
        try {
            if (ownsDriver) {
                backend.close();
            } else {
                backend.capability(Handover.class).ifPresent(Handover::detach);
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(OpenBackend.class)
                    .warn("{} failed while it was ending: {}", info, PluginFailures.describe(e));
        }
    }
}
