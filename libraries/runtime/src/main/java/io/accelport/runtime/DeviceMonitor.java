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
