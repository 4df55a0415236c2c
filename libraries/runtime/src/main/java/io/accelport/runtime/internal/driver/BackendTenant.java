package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.registry.internal.table.Generation;
import io.accelport.registry.internal.table.Lineage;
import io.accelport.registry.internal.table.Tenant;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Everything that the runtime holds of one backend. It stays the same object through handovers. */
public final class BackendTenant implements Tenant {
    private static final int MOST_HOLDERS_NAMED = 100;

    private final Lineage lineage;
    private final CoreServices services;
    private final List<DeviceDriver> drivers;
    private final AtomicReferenceArray<@Nullable DeviceContext> contexts;
    private final ReentrantLock opening = new ReentrantLock();
    private final Completions completions;
    private final HostCache hostCache;
    private final Holds holds;
    private volatile boolean draining;

    public BackendTenant(Lineage lineage, CoreServices services) {
        this.lineage = lineage;
        this.services = services;
        List<DeviceDriver> all = new ArrayList<>();
        for (int ordinal = 0; ordinal < lineage.deviceCount(); ordinal++) {
            all.add(new DeviceDriver(lineage, DeviceId.of(lineage.info().type(), ordinal), services));
        }
        drivers = List.copyOf(all);
        contexts = new AtomicReferenceArray<>(drivers.size());
        completions = new Completions(services.callbacks());
        holds = new Holds(lineage, services);
        hostCache = new HostCache(this);
    }

    public Lineage lineage() {
        return lineage;
    }

    public CoreServices services() {
        return services;
    }

    public CacheSettings settings() {
        return services.settings(lineage.info().type());
    }

    public Completions completions() {
        return completions;
    }

    public HostCache hostCache() {
        return hostCache;
    }

    public Holds holds() {
        return holds;
    }

    public boolean isDraining() {
        return draining;
    }

    /** Returns the way to a device, without opening it. */
    public DeviceDriver driver(int ordinal) {
        if (ordinal < 0 || ordinal >= drivers.size()) {
            throw new BadArgumentException(
                    "There is no device " + lineage.info().type() + ":" + ordinal + ": "
                            + lineage.info() + " has " + drivers.size() + (drivers.size() == 1 ? " device" : " devices")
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
        Generation generation = lineage.enter();
        try {
            access.run();
        } finally {
            generation.exit();
        }
    }

    /** To be called after a buffer went back to its allocator, outside any lock. */
    public void afterFree() {
        if (draining) {
            lineage.closeIfDrained();
        }
    }

    void synchronizeHealthyDevices() {
        openContexts().forEach(context -> Cleanup.unlessGone(context::synchronize));
    }

    public List<Holder> openHandles() {
        List<Holder> holders = new ArrayList<>();
        openContexts().forEach(context -> context.listBuffers(holders));
        holders.addAll(holds.holders());
        return holders;
    }

    @Override
    public Map<Integer, Long> lendForSelfTest() {
        Map<Integer, Long> loans = new TreeMap<>();
        for (DeviceContext context : openContexts()) {
            long loan = context.lendForSelfTest();
            if (!context.driver().isLost()) {
                loans.put(context.driver().ordinal(), loan);
            }
        }
        return loans;
    }

    @Override
    public void beginDrain() {
        draining = true;
        try (Cleanup cleanup = new Cleanup("the cache of " + lineage.info())) {
            openContexts().forEach(context -> cleanup.attempt(context.allocator()::emptyCache));
            cleanup.attempt(hostCache::empty);
        }
    }

    @Override
    public boolean isHeld() {
        return !holds.isEmpty() || openContexts().stream().anyMatch(DeviceContext::hasUserBuffers);
    }

    @Override
    public List<String> holders() {
        List<Holder> holders = openHandles();
        List<String> names = new ArrayList<>();
        holders.stream().limit(MOST_HOLDERS_NAMED).forEach(holder -> names.add(holder.toString()));
        if (holders.size() > names.size()) {
            names.add("and " + (holders.size() - names.size()) + " more");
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
    public void release() {
        drivers.forEach(DeviceDriver::beginRelease);
        try (Cleanup cleanup = new Cleanup(lineage.info())) {
            openContexts().forEach(context -> cleanup.attempt(context::synchronize));
            completions.release(cleanup, lineage.info() + " is gone: it has closed.");
            holds.revokeAll(cleanup);
            hostCache.release();
            openContexts().forEach(context -> context.release(cleanup));
        }
    }
}
