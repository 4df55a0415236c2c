package io.accelport.runtime.internal.driver;

import io.accelport.runtime.internal.flight.DriverCall;
import io.accelport.runtime.internal.flight.FlightEvents;
import io.accelport.runtime.internal.flight.MemoryKind;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The host memory that one backend has taken from its driver, or from the system, within a budget. */
final class HostBlocks {
    private static final int ALIGNMENT = 64;

    private final long budget;
    private final AtomicLong reserved = new AtomicLong();

    /** It never blocks, so it can be changed while a device is bound. */
    private final Set<HostBlock> all = new ConcurrentSkipListSet<>(Comparator.comparingLong(HostBlock::address));

    HostBlocks(long budget) {
        this.budget = budget;
    }

    long budget() {
        return budget;
    }

    long reservedBytes() {
        return reserved.get();
    }

    /** Returns null if the budget has no room, and throws if the driver has none. */
    @Nullable
    HostBlock allocate(DeviceDriver driver, long size) {
        boolean pin = driver.supports(PinnedMemory.class);
        if (size > budget - reserved.getAndUpdate(now -> size > budget - now ? now : now + size)) {
            return null;
        }
        DriverCall call = FlightEvents.beginAllocation();
        HostBlock block;
        try {
            block = driver.keep(
                    backend -> {
                        long address = pin
                                ? backend.require(PinnedMemory.class).allocatePinned(driver.ordinal(), size)
                                : HostMemory.allocate(size, ALIGNMENT);
                        return new HostBlock(address, size, driver, pin);
                    },
                    all::add);
        } catch (Throwable e) {
            reserved.addAndGet(-size);
            throw e;
        }
        call.succeeded(driver.id(), MemoryKind.HOST, block.address(), size);
        return block;
    }

    /** A block that the driver cannot be asked to free now stays registered, and goes when the backend closes. */
    void free(HostBlock block) {
        try (Cleanup cleanup = new Cleanup("host memory")) {
            cleanup.attempt(() -> {
                DriverCall call = FlightEvents.beginFree();
                if (freeIfHeld(block)) {
                    call.succeeded(block.driver().id(), MemoryKind.HOST, block.address(), block.size());
                }
            });
        }
    }

    private boolean freeIfHeld(HostBlock block) {
        AtomicBoolean held = new AtomicBoolean();
        if (block.pinned()) {
            block.driver().runBlocking("to free pinned memory", backend -> {
                held.set(all.remove(block));
                if (held.get()) {
                    unpin(backend.require(PinnedMemory.class), block);
                }
            });
        } else if (all.remove(block)) {
            held.set(true);
            HostMemory.free(block.address());
            reserved.addAndGet(-block.size());
        }
        return held.get();
    }

    private void unpin(PinnedMemory memory, HostBlock block) {
        try {
            memory.freePinned(block.driver().ordinal(), block.address(), block.size());
        } catch (DeviceLostException e) {
            // A lost device may have freed it all the same, so that is never tried again.
            reserved.addAndGet(-block.size());
            throw e;
        } catch (RuntimeException e) {
            all.add(block);
            throw e;
        }
        reserved.addAndGet(-block.size());
    }

    void freeAll() {
        List.copyOf(all).forEach(this::free);
    }
}
