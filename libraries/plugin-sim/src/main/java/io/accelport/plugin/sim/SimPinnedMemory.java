package io.accelport.plugin.sim;

import io.accelport.plugin.sim.Stream.Mark;
import io.accelport.spi.HostMemory;
import io.accelport.spi.memory.PinnedMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Ordinary host memory that plays the part of pinned memory. */
final class SimPinnedMemory implements PinnedMemory {
    private static final int ALIGNMENT = 16;

    private final Driver driver;
    private final Map<Long, Pinned> live = new HashMap<>();

    private record Pinned(int device, long bytes) {}

    SimPinnedMemory(Driver driver) {
        this.driver = driver;
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        return driver.call(Call.ALLOCATE_PINNED, device, on -> {
            Misuse.unless(bytes > 0, "the size is not above zero");
            long address = HostMemory.allocate(bytes, ALIGNMENT);
            live.put(address, new Pinned(device, bytes));
            return address;
        });
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        driver.run(Call.FREE_PINNED, device, on -> {
            if (!live.remove(address, new Pinned(device, bytes))) {
                throw new Misuse(Misuse.range(address, bytes) + " are not live pinned memory of this device");
            }
            List<Mark> users = driver.timeline.usersOf(address, bytes);
            if (!users.isEmpty()) {
                driver.note(device, Call.FREE_PINNED, "a queued copy still uses the memory");
                // Left for later, the copy would crash the JVM and take the evidence with it.
                users.forEach(driver.timeline::reach);
            }
            HostMemory.free(address);
        });
    }

    long held() {
        return live.values().stream().mapToLong(Pinned::bytes).sum();
    }
}
