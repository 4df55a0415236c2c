package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.registry.internal.table.BackendGate;
import io.accelport.registry.internal.table.GatedResources;
import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Everything that the runtime holds of one backend. It stays the same object through handovers. */
public final class BackendResources implements GatedResources {
    private static final int MOST_HANDLES_NAMED = 100;

    private final BackendGate gate;
    private final CoreServices services;
    private final List<DeviceDriver> drivers;
    private final AtomicReferenceArray<@Nullable DeviceContext> contexts;
    private final ReentrantLock opening = new ReentrantLock();
    private final Completions completions;
    private final HostCache hostCache;
    private final OpenHandles openHandles;
    private volatile boolean draining;

    public BackendResources(BackendGate gate, CoreServices services) {
        this.gate = gate;
        this.services = services;
        List<DeviceDriver> all = new ArrayList<>();
        for (int ordinal = 0; ordinal < gate.deviceCount(); ordinal++) {
            all.add(new DeviceDriver(gate, DeviceId.of(gate.info().type(), ordinal), services));
        }
        drivers = List.copyOf(all);
        contexts = new AtomicReferenceArray<>(drivers.size());
        completions = new Completions(services, drivers.size());
        openHandles = new OpenHandles(gate, services);
        hostCache = new HostCache(this);
    }

    public BackendGate gate() {
        return gate;
    }

    public CoreServices services() {
        return services;
    }

    public CacheSettings settings() {
        return services.settings(gate.info().type());
    }

    public Completions completions() {
        return completions;
    }

    public HostCache hostCache() {
        return hostCache;
    }

    public OpenHandles openHandles() {
        return openHandles;
    }

    public boolean isDraining() {
        return draining;
    }

    /** Returns the way to a device, without opening it. */
    public DeviceDriver driver(int ordinal) {
        if (ordinal < 0 || ordinal >= drivers.size()) {
            throw new BadArgumentException("There is no device " + gate.info().type() + ":" + ordinal + ": "
                    + gate.info() + " has " + drivers.size() + (drivers.size() == 1 ? " device" : " devices")
                    + ", counted from 0.");
        }
        return drivers.get(ordinal);
    }

    /** Returns a device's state, opening the device on first use. */
    public DeviceContext context(int ordinal) {
        DeviceContext context = ordinal < contexts.length() ? contexts.get(ordinal) : null;
        return context != null ? context : open(driver(ordinal));
    }

    private DeviceContext open(DeviceDriver driver) {
        opening.lock();
        try {
            DeviceContext context = contexts.get(driver.ordinal());
            if (context == null) {
                context = new DeviceContext(this, driver);
                contexts.set(driver.ordinal(), context);
            }
            return context;
        } finally {
            opening.unlock();
        }
    }

    /** Returns a device's state only if it is in use already. */
    public @Nullable DeviceContext contextIfOpen(int ordinal) {
        return contexts.get(ordinal);
    }

    /** Lists the devices that are in use. */
    public List<DeviceContext> openContexts() {
        List<DeviceContext> open = new ArrayList<>();
        for (int ordinal = 0; ordinal < contexts.length(); ordinal++) {
            DeviceContext context = contexts.get(ordinal);
            if (context != null) {
                open.add(context);
            }
        }
        return open;
    }

    /** Brings the allocators in line with the present settings. */
    public void reconfigure() {
        opening.lock();
        try {
            openContexts()
                    .forEach(context ->
                            Cleanup.unlessGone(() -> context.allocator().configure(settings())));
        } finally {
            opening.unlock();
        }
    }

    /** Runs code that touches this backend's host memory and makes no driver call, while that cannot be freed. */
    public void whileOpen(Runnable access) {
        OpenBackend generation = gate.enter();
        try {
            access.run();
        } finally {
            generation.exit();
        }
    }

    /** To be called after a buffer went back to its allocator, outside any lock. */
    public void afterFree() {
        if (draining) {
            gate.closeIfDrained();
        }
    }

    void synchronizeHealthyDevices() {
        openContexts().forEach(context -> Cleanup.unlessGone(context::synchronize));
    }

    public List<HandleDescription> handleDescriptions() {
        List<HandleDescription> describeOpenHandles = new ArrayList<>();
        openContexts().forEach(context -> context.listBuffers(describeOpenHandles));
        describeOpenHandles.addAll(openHandles.describeOpenHandles());
        return describeOpenHandles;
    }

    @Override
    public @Nullable Runnable openCapture(int device) {
        for (DeviceContext context : openContexts()) {
            if (context.driver().ordinal() == device) {
                return context.driver()
                        .captureWindows()
                        .open(context.allocator().privatePools(), Duration.ofMillis(200));
            }
        }
        return () -> {};
    }

    @Override
    public void afterCaptures(int device, Runnable release) {
        for (DeviceContext context : openContexts()) {
            if (context.driver().ordinal() == device) {
                context.driver().captureWindows().afterCaptures(release);
                return;
            }
        }
        release.run();
    }

    @Override
    public Map<Integer, Long> allocateForSelfTest() {
        Map<Integer, Long> borrowedResources = new TreeMap<>();
        for (DeviceContext context : openContexts()) {
            long borrowed = context.allocateForSelfTest();
            if (!context.driver().isLost()) {
                borrowedResources.put(context.driver().ordinal(), borrowed);
            }
        }
        return borrowedResources;
    }

    @Override
    public void beginDrain() {
        draining = true;
        try (Cleanup cleanup = new Cleanup("the cache of " + gate.info())) {
            openContexts().forEach(context -> cleanup.attempt(context.allocator()::emptyCache));
            cleanup.attempt(hostCache::empty);
        }
    }

    @Override
    public boolean hasOpenHandles() {
        return !openHandles.isEmpty() || openContexts().stream().anyMatch(DeviceContext::hasUserBuffers);
    }

    @Override
    public List<String> describeOpenHandles() {
        List<HandleDescription> describeOpenHandles = handleDescriptions();
        List<String> names = new ArrayList<>();
        describeOpenHandles.stream()
                .limit(MOST_HANDLES_NAMED)
                .forEach(description -> names.add(description.toString()));
        if (describeOpenHandles.size() > names.size()) {
            names.add("and " + (describeOpenHandles.size() - names.size()) + " more");
        }
        return names;
    }

    @Override
    public long reservedBytes() {
        return hostCache.reservedBytes()
                + openContexts().stream()
                        .mapToLong(context ->
                                context.allocator().stats().reservedBytes().current())
                        .sum();
    }

    @Override
    public void abandon(String reason) {
        completions.abandon(reason);
    }

    @Override
    public void interrupt() {
        try (Cleanup cleanup = new Cleanup(gate.info())) {
            openHandles.interruptAll(cleanup);
        }
    }

    @Override
    public void release() {
        drivers.forEach(DeviceDriver::beginRelease);
        interrupt();
        try (Cleanup cleanup = new Cleanup(gate.info())) {
            openContexts().forEach(context -> cleanup.attempt(context::synchronize));
            completions.release(cleanup, gate.info() + " is gone: it has closed.");
            openHandles.revokeAll(cleanup);
            hostCache.release();
            openContexts().forEach(context -> context.release(cleanup));
        }
    }
}
