package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.cache.LiveBlock;
import io.accelport.registry.internal.table.GatedResources;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.spi.AccelportException;
import io.accelport.spi.memory.PeerAccess;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A device that is in use: its allocator, streams and events. Making one is what opens the device. */
public final class DeviceContext {
    private final BackendResources backendResources;
    private final DeviceDriver driver;
    private final EventPool events;
    private final CachingAllocator allocator;
    private final StreamPool driverStreams;
    private final CacheDriver cacheDriver;
    private final DriverResources resources;
    private final List<Runnable> beforeRelease = new CopyOnWriteArrayList<>();

    /** The addresses of blocks that the runtime holds for itself, which are neither leaks nor blockers. */
    private final Set<Long> internal = ConcurrentHashMap.newKeySet();

    private final Map<Class<?>, Object> parts = new ConcurrentHashMap<>();
    private final IpcSegments ipc;
    private final LaunchFailures launchFailures = new LaunchFailures();
    private final Set<Integer> peers = ConcurrentHashMap.newKeySet();

    /** By address; null unless sites are tracked. */
    private final @Nullable Map<Long, List<StackTraceElement>> sites;

    private volatile long selfTestMemory;

    DeviceContext(BackendResources backendResources, DeviceDriver driver) {
        this.backendResources = backendResources;
        this.driver = driver;
        events = new EventPool(driver);
        resources = new DriverResources(driver);
        cacheDriver = new CacheDriver(driver, events, this::progressOf);
        allocator = new CachingAllocator(cacheDriver, backendResources.settings());
        sites = backendResources.services().tracksAllocationSites() ? new ConcurrentHashMap<>() : null;
        driverStreams = new StreamPool(this);
        ipc = new IpcSegments(driver);
        allocator.addOutOfMemoryObserver(FlightEvents::outOfMemory);
        backendResources.gate().countAlso(allocator::isPeeking);
        memoryChoices().attach(allocator);
    }

    public BackendResources backendResources() {
        return backendResources;
    }

    public DeviceDriver driver() {
        return driver;
    }

    public CachingAllocator allocator() {
        return allocator;
    }

    public MemoryChoices memoryChoices() {
        return backendResources.services().memoryChoices(driver.id());
    }

    public LaunchFailures launchFailures() {
        return launchFailures;
    }

    public IpcSegments ipc() {
        return ipc;
    }

    public StreamPool driverStreams() {
        return driverStreams;
    }

    public DriverResources resources() {
        return resources;
    }

    /** Returns the one object of a type that the runtime keeps for this device, which is made on first use. */
    public <T> T part(Class<T> type, Function<DeviceContext, T> make) {
        Object known = parts.get(type);
        return type.cast(known != null ? known : parts.computeIfAbsent(type, absent -> make.apply(this)));
    }

    public int alignment() {
        return cacheDriver.alignment();
    }

    public int padding() {
        return cacheDriver.padding();
    }

    /** Runs an action when the backend closes, before any of this device's memory is freed. */
    public void beforeRelease(Runnable action) {
        beforeRelease.add(action);
    }

    public void noteInternal(long address) {
        if (address != 0) {
            internal.add(address);
        }
    }

    public void forgetInternal(long address) {
        internal.remove(address);
    }

    boolean hasUserBuffers() {
        return allocator.stats().allocations().current() > internal.size();
    }

    public int eventCount() {
        return events.liveCount();
    }

    EventPool events() {
        return events;
    }

    private StreamProgress progressOf(long stream) {
        return driverStreams.byHandle(stream).progress();
    }

    public void synchronize() {
        driver.captureWindows()
                .await(
                        () -> driverStreams.awaitAll(() -> driver.runBlocking(
                                "to finish its work",
                                backend -> backend.streams().synchronizeDevice(driver.ordinal()))),
                        driverStreams::awaitEach);
    }

    /** To be called when a user's wait for this device has ended. */
    public void afterWait() {
        backendResources.completions().reapAll();
        driver.checkFaults();
    }

    /** Lets this device reach another of its backend, and tells whether it can. */
    public boolean enablePeerAccess(DeviceContext peer) {
        int other = peer.driver.ordinal();
        if (peer.backendResources != backendResources || peer == this) {
            return false;
        }
        if (peers.contains(other)) {
            return true;
        }
        boolean enabled = driver.supports(PeerAccess.class)
                && driver.call(backend -> {
                    PeerAccess access = backend.require(PeerAccess.class);
                    boolean possible = access.canAccess(driver.ordinal(), other);
                    if (possible) {
                        access.enableAccess(driver.ordinal(), other);
                    }
                    return possible;
                });
        if (enabled) {
            peer.allocator.grantAccess(driver.ordinal());
            peers.add(other);
        }
        return enabled;
    }

    public void noteAllocation(long address) {
        if (sites != null) {
            sites.put(address, HandleDescription.callerSite());
        }
    }

    public void noteFree(long address) {
        if (sites != null) {
            sites.remove(address);
        }
    }

    void listBuffers(List<HandleDescription> describeOpenHandles) {
        for (LiveBlock block : allocator.liveBlocks()) {
            if (internal.contains(block.address())) {
                continue;
            }
            List<StackTraceElement> site = sites == null ? List.of() : sites.getOrDefault(block.address(), List.of());
            describeOpenHandles.add(new HandleDescription("buffer", driver.id(), block.requestedBytes(), site));
        }
    }

    /**
     * Returns memory for a successor's self-test, or 0. It is kept from one swap to the next, since a free waits for the
     * whole device, and it bypasses the cache so that a swap changes no statistics.
     */
    long allocateForSelfTest() {
        if (selfTestMemory == 0) {
            try {
                driver.run(backend ->
                        selfTestMemory = backend.memory().allocate(driver.ordinal(), GatedResources.SELF_TEST_BYTES));
            } catch (AccelportException fullOrFaulty) {
                // Neither must stop a swap: a faulty plugin is the very thing that one is there to replace.
                return 0;
            }
        }
        return selfTestMemory;
    }

    void release(Cleanup cleanup) {
        beforeRelease.forEach(cleanup::attempt);
        resources.release(cleanup);
        ipc.release(cleanup);
        cleanup.attempt(allocator::releaseEverything);
        memoryChoices().detach(allocator);
        if (selfTestMemory != 0) {
            cleanup.attempt(() -> driver.run(backend ->
                    backend.memory().free(driver.ordinal(), selfTestMemory, GatedResources.SELF_TEST_BYTES)));
        }
        events.release(cleanup);
        driverStreams.release(cleanup);
    }
}
