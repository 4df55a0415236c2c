package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.MemoryDriver;
import io.accelport.allocator.internal.cache.PageDriver;
import io.accelport.runtime.internal.flight.DriverCall;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.runtime.internal.flight.MemoryKind;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.memory.VirtualMemory;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A device as its allocator sees it. */
final class CacheDriver implements MemoryDriver {
    private final DeviceDriver driver;
    private final EventPool events;
    private final LongFunction<StreamProgress> progressOf;
    private final long totalBytes;
    private final long maxAllocationBytes;
    private final int alignment;
    private final int padding;
    private volatile @Nullable PageDriver pages;
    private volatile boolean pagesProbed;

    CacheDriver(DeviceDriver driver, EventPool events, LongFunction<StreamProgress> progressOf) {
        this.progressOf = progressOf;
        this.driver = driver;
        this.events = events;
        totalBytes = driver.ask(
                backend -> backend.devices().properties(driver.ordinal()).totalBytes());
        maxAllocationBytes = driver.ask(backend ->
                        backend.devices().properties(driver.ordinal()).maxAllocationBytes())
                .orElse(Long.MAX_VALUE);
        alignment = driver.ask(backend -> backend.memory().alignment());
        padding = driver.ask(backend -> backend.memory().padding());
        pages = driver.supports(VirtualMemory.class) ? new CachePages(driver) : null;
    }

    @Override
    public DeviceId device() {
        return driver.id();
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    @Override
    public long freeBytes() {
        return driver.call(backend -> backend.memory().freeBytes(driver.ordinal()));
    }

    @Override
    public long maxAllocationBytes() {
        return maxAllocationBytes;
    }

    @Override
    public int alignment() {
        return alignment;
    }

    @Override
    public int padding() {
        return padding;
    }

    @Override
    public long allocate(long bytes) {
        DriverCall call = FlightEvents.beginAllocation();
        long address = driver.call(backend -> backend.memory().allocate(driver.ordinal(), bytes));
        call.succeeded(driver.id(), MemoryKind.SEGMENT, address, bytes);
        return address;
    }

    @Override
    public void free(long address, long bytes) {
        driver.captureWindows().nowOrLater(() -> freeNow(address, bytes));
    }

    private void freeNow(long address, long bytes) {
        DriverCall call = FlightEvents.beginFree();
        driver.runBlocking("to free memory", backend -> backend.memory().free(driver.ordinal(), address, bytes));
        call.succeeded(driver.id(), MemoryKind.SEGMENT, address, bytes);
    }

    @Override
    public long record(long stream) {
        return events.record(stream, false).index();
    }

    @Override
    public long recordAgain(long event, long stream) {
        return events.record(events.byIndex((int) event), stream).index();
    }

    @Override
    public boolean isFinished(long event) {
        return events.byIndex((int) event).isFinished();
    }

    @Override
    public long handleOf(long event) {
        return events.byIndex((int) event).handle();
    }

    @Override
    public int peek(long[] handles, int count) {
        return driver.peek(handles, count);
    }

    @Override
    public void synchronize(long event) {
        events.byIndex((int) event).synchronize();
    }

    @Override
    public void recycle(long event) {
        events.byIndex((int) event).recycle();
    }

    /** Only settings that need pages lead here, so other programs never load what the probe may load. */
    @Override
    public boolean isIdle(long stream) {
        return driver.call(backend -> backend.streams().isIdle(driver.ordinal(), stream))
                && !progressOf.apply(stream).hasOpenWait();
    }

    @Override
    public void waitFor(long stream, long event) {
        long handle = events.byIndex((int) event).handle();
        driver.run(backend -> backend.streams().waitFor(driver.ordinal(), stream, handle));
        progressOf.apply(stream).waited();
    }

    @Override
    public @Nullable PageDriver pages() {
        if (pages != null && !pagesProbed) {
            try {
                driver.run(backend -> backend.capability(VirtualMemory.class)
                        .ifPresent(memory -> memory.granularity(driver.ordinal())));
            } catch (BackendUnavailableException e) {
                pages = null;
                LoggerFactory.getLogger(CacheDriver.class)
                        .warn("{} cannot map pages here, so it uses plain segments. {}", driver.id(), e.getMessage());
            }
            pagesProbed = true;
        }
        return pages;
    }
}
