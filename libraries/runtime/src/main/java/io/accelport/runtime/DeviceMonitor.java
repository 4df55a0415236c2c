package io.accelport.runtime;

import io.accelport.allocator.MemoryStats;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.DeviceId;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A live view of one device of one backend, for metrics and health checks. It never opens the device or calls the driver,
 * and it still answers after the backend has closed. Any thread may call.
 *
 * <p>It follows the memory through a handover. After any other swap the device has two monitors until the old backend has
 * drained. Monitors are equal when they watch the same memory.
 */
public final class DeviceMonitor {
    private final BackendResources backendResources;
    private final DeviceDriver driver;

    private DeviceMonitor(BackendResources backendResources, int ordinal) {
        this.backendResources = backendResources;
        this.driver = backendResources.driver(ordinal);
    }

    static Stream<DeviceMonitor> allOf(BackendResources backendResources) {
        return IntStream.range(0, backendResources.gate().deviceCount())
                .mapToObj(ordinal -> new DeviceMonitor(backendResources, ordinal));
    }

    /** Returns the device. */
    public DeviceId device() {
        return driver.id();
    }

    /** Returns the plugin that serves this memory. */
    public BackendInfo backend() {
        return backendResources.gate().info();
    }

    /** Tells whether new work goes to another backend, or to none. */
    public boolean isDraining() {
        return backendResources.isDraining();
    }

    /** Tells whether a call has reported the device as lost. */
    public boolean isLost() {
        return driver.isLost();
    }

    /** Returns the allocator's statistics as they are now; empty until the device is first used. */
    public Optional<MemoryStats> memoryStats() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null
                ? Optional.empty()
                : Optional.of(context.allocator().stats());
    }

    /**
     * Returns the most device memory that the allocator may hold, as {@link DeviceMemory#budget}; 0 until the device is first used.
     *
     * @since 0.2
     */
    public long budgetBytes() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.allocator().limit();
    }

    /**
     * Returns {@link DeviceMemory#refusedAllocations}.
     *
     * @since 0.2
     */
    public long refusedAllocations() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.allocator().refusals();
    }

    /**
     * Returns how many of the driver's streams Accelport has created for the device and not destroyed: open, draining or idle.
     *
     * @since 0.2
     */
    public int streams() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.driverStreams().createdCount();
    }

    /**
     * Returns how many closed streams are pooled for reuse.
     *
     * @since 0.2
     */
    public int idleStreams() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.driverStreams().idleCount();
    }

    /**
     * Returns how many closed streams still had work when they were last asked.
     *
     * @since 0.2
     */
    public int drainingStreams() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.driverStreams().drainingCount();
    }

    /**
     * Returns how many of the driver's events exist for the device, in use or pooled.
     *
     * @since 0.2
     */
    public int events() {
        DeviceContext context = backendResources.contextIfOpen(driver.ordinal());
        return context == null ? 0 : context.eventCount();
    }

    /**
     * Returns how many futures wait for the device's work.
     *
     * @since 0.2
     */
    public int pendingFutures() {
        return backendResources.completions().pendingFutures(driver.ordinal());
    }

    /**
     * Returns the host memory, pinned where it can be, that the backend holds for all its devices.
     *
     * @since 0.2
     */
    public long hostReservedBytes() {
        return backendResources.hostCache().reservedBytes();
    }

    /**
     * Returns the part of {@link #hostReservedBytes} that is unused.
     *
     * @since 0.2
     */
    public long hostCachedBytes() {
        return backendResources.hostCache().cachedBytes();
    }

    /**
     * Returns the part of {@link #hostReservedBytes} that stages copies.
     *
     * @since 0.2
     */
    public long hostStagingBytes() {
        return backendResources.hostCache().stagingBytes();
    }

    /**
     * Returns the backend's {@link Options#hostMemoryBudget}, which is {@link Long#MAX_VALUE} if there is none.
     *
     * @since 0.2
     */
    public long hostBudgetBytes() {
        return backendResources.services().hostBudget();
    }

    /**
     * Returns how many history entries are on their way to the device's trackers, whichever backend made them.
     *
     * @since 0.2
     */
    public long undeliveredHistoryEntries() {
        return backendResources.services().memoryChoices(device()).undeliveredEntries();
    }

    /**
     * Returns how many history entries the device's trackers have missed because they were too slow.
     *
     * @since 0.2
     */
    public long droppedHistoryEntries() {
        return backendResources.services().memoryChoices(device()).droppedEntries();
    }

    /**
     * Returns how many stages, listeners, trackers and release actions are running, in the whole {@link Accelport}.
     *
     * @since 0.2
     */
    public int runningCallbacks() {
        return backendResources.services().callbacks().runningCount();
    }

    /**
     * Returns how many callbacks wait for their turn, in the whole {@link Accelport}.
     *
     * @since 0.2
     */
    public int queuedCallbacks() {
        return backendResources.services().callbacks().queuedCount();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceMonitor monitor && monitor.driver == driver;
    }

    @Override
    public int hashCode() {
        return driver.hashCode();
    }

    @Override
    public String toString() {
        return device() + " of " + backend();
    }
}
