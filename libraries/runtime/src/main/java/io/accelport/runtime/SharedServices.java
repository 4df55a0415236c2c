package io.accelport.runtime;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.settings.AllocatorSettings;
import io.accelport.registry.BackendEvent;
import io.accelport.registry.internal.table.BackendGate;
import io.accelport.registry.internal.table.RegistryOwner;
import io.accelport.registry.internal.table.Watchdog;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.Callbacks;
import io.accelport.runtime.internal.driver.CoreServices;
import io.accelport.runtime.internal.driver.MemoryChoices;
import io.accelport.runtime.internal.driver.Tracer;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DeviceType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the registry and the backends of one {@link Accelport} see of it. */
final class SharedServices implements RegistryOwner<BackendResources>, CoreServices {
    private final Callbacks callbacks;
    private final Watchdog watchdog;
    private final Tracer tracer = new Tracer();
    private final Listeners<Consumer<? super BackendEvent>> backendListeners;
    private final Listeners<BiConsumer<DeviceId, DeviceLostException>> lossListeners;
    private final List<BackendResources> allResources = new CopyOnWriteArrayList<>();
    private final Map<DeviceId, MemoryChoices> memoryChoices = new ConcurrentHashMap<>();
    private final AllocatorSettings settings;
    private final BackendOptions backendOptions;
    private final Duration successorTimeout;
    private final Duration openTimeout;
    private volatile Reconfiguration reconfiguration = new Reconfiguration();
    private final boolean tracksAllocationSites;
    private final long workspaceBytes;
    private final long hostBudget;
    private final long hostCacheLimit;

    SharedServices(Options options) {
        callbacks = new Callbacks(options.callbackExecutor);
        watchdog = new Watchdog(options.waitReportPeriod);
        backendListeners = new Listeners<>(callbacks);
        lossListeners = new Listeners<>(callbacks);
        settings = AllocatorSettings.load(options.settings, System.getProperties(), System.getenv());
        backendOptions = new BackendOptions(options.backendOptions, options.aliases);
        successorTimeout = options.successorTimeout;
        openTimeout = options.openTimeout;
        tracksAllocationSites = options.tracksAllocationSites || BackendOptions.isOnOutside("accelport.track.sites");
        workspaceBytes = options.workspaceBytes;
        hostBudget = options.hostBudget;
        hostCacheLimit = options.hostCacheLimit;
    }

    AllocatorSettings allocatorSettings() {
        return settings;
    }

    Reconfiguration reconfiguration() {
        return reconfiguration;
    }

    void reconfigure(Reconfiguration next) {
        reconfiguration = next;
        backendOptions.override(next.backendOptions);
    }

    BackendOptions backendOptions() {
        return backendOptions;
    }

    Listeners<Consumer<? super BackendEvent>> backendListeners() {
        return backendListeners;
    }

    Listeners<BiConsumer<DeviceId, DeviceLostException>> lossListeners() {
        return lossListeners;
    }

    /** Lists the backends whose handles still work: the active ones, and those that drain. */
    List<BackendResources> liveResources() {
        forgetEnded();
        return List.copyOf(allResources);
    }

    private void forgetEnded() {
        for (BackendResources backendResources : List.copyOf(allResources)) {
            if (backendResources.gate().hasEnded()) {
                allResources.remove(backendResources);
            }
        }
    }

    @Override
    public BackendResources createResources(BackendGate gate) {
        BackendResources backendResources = new BackendResources(gate, this);
        forgetEnded();
        allResources.add(backendResources);
        SettingsRelay.describe(gate, settings);
        return backendResources;
    }

    @Override
    public Optional<String> option(DeviceType type, String name) {
        return backendOptions.get(type, name);
    }

    @Override
    public Optional<String> setting(DeviceType type, String key) {
        return settings.vendorValue(type, key);
    }

    @Override
    public Runnable admit(DeviceType type, ConfigParserHook hook) {
        return settings.admit(type, hook);
    }

    @Override
    public Duration successorTimeout() {
        return Objects.requireNonNullElse(reconfiguration.successorTimeout, successorTimeout);
    }

    @Override
    public Duration openTimeout() {
        return Objects.requireNonNullElse(reconfiguration.openTimeout, openTimeout);
    }

    @Override
    public void publish(BackendEvent event) {
        FlightEvents.backendChanged(event);
        tracer.backendChanged(event);
        backendListeners.tell(listener -> listener.accept(event));
    }

    @Override
    public Watchdog watchdog() {
        return watchdog;
    }

    @Override
    public Tracer tracer() {
        return tracer;
    }

    @Override
    public Callbacks callbacks() {
        return callbacks;
    }

    @Override
    public CacheSettings settings(DeviceType type) {
        return settings.cacheSettings(type);
    }

    @Override
    public MemoryChoices memoryChoices(DeviceId device) {
        return memoryChoices.computeIfAbsent(device, id -> new MemoryChoices());
    }

    @Override
    public long workspaceBytes() {
        return workspaceBytes;
    }

    @Override
    public long hostBudget() {
        return hostBudget;
    }

    @Override
    public long hostCacheLimit() {
        return hostCacheLimit;
    }

    @Override
    public boolean tracksAllocationSites() {
        return tracksAllocationSites;
    }

    @Override
    public void deviceLost(DeviceId device, DeviceLostException failure) {
        FlightEvents.deviceLost(device, failure);
        lossListeners.tell(listener -> listener.accept(device, failure));
    }
}
