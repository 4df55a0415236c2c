package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.PageDriver;
import io.accelport.runtime.internal.flight.DriverCall;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.runtime.internal.flight.MemoryKind;
import io.accelport.spi.memory.VirtualMemory;
import java.util.function.Consumer;
import java.util.function.Function;

/** A device's virtual memory as its allocator sees it. */
final class CachePages implements PageDriver {
    private final DeviceDriver driver;
    private final int device;

    CachePages(DeviceDriver driver) {
        this.driver = driver;
        this.device = driver.ordinal();
    }

    @Override
    public long granularity() {
        return call(memory -> memory.granularity(device));
    }

    @Override
    public long reserve(long bytes) {
        return call(memory -> memory.reserve(device, bytes));
    }

    @Override
    public void unreserve(long address, long bytes) {
        run(memory -> memory.unreserve(device, address, bytes));
    }

    @Override
    public long createPage(long bytes) {
        DriverCall creation = FlightEvents.beginAllocation();
        long page = call(memory -> memory.createPage(device, bytes));
        creation.succeeded(driver.id(), MemoryKind.PAGE, page, bytes);
        return page;
    }

    @Override
    public void destroyPage(long page, long bytes) {
        DriverCall destruction = FlightEvents.beginFree();
        run(memory -> memory.destroyPage(device, page, bytes));
        destruction.succeeded(driver.id(), MemoryKind.PAGE, page, bytes);
    }

    @Override
    public void map(long address, long bytes, long page) {
        run(memory -> memory.map(device, address, bytes, page));
    }

    @Override
    public void unmap(long address, long bytes) {
        runBlocking(memory -> memory.unmap(device, address, bytes));
    }

    @Override
    public void grantAccess(long address, long bytes, int peer) {
        run(memory -> memory.grantAccess(device, address, bytes, peer));
    }

    @Override
    public void mapAll(long address, long pageBytes, long[] pages, Runnable afterEach) {
        run(memory -> memory.mapAll(device, address, pageBytes, pages, afterEach));
    }

    @Override
    public void unmapAll(long address, long pageBytes, int count, Runnable afterEach) {
        runBlocking(memory -> memory.unmapAll(device, address, pageBytes, count, afterEach));
    }

    @Override
    public void grantAccessToAll(long address, long pageBytes, int count, int peer) {
        run(memory -> memory.grantAccessToAll(device, address, pageBytes, count, peer));
    }

    @Override
    public boolean mapsPageTwice() {
        return call(VirtualMemory::mapsPageTwice);
    }

    private <R> R call(Function<VirtualMemory, R> call) {
        return driver.call(backend -> call.apply(backend.require(VirtualMemory.class)));
    }

    private void runBlocking(Consumer<VirtualMemory> call) {
        driver.captureWindows()
                .afterCaptures(() -> driver.runBlocking(
                        "to unmap memory", backend -> call.accept(backend.require(VirtualMemory.class))));
    }

    private void run(Consumer<VirtualMemory> call) {
        driver.run(backend -> call.accept(backend.require(VirtualMemory.class)));
    }
}
