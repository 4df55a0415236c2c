package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BackendContext;
import io.accelport.spi.HostMemory;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Pinned memory: from the driver, or on request ordinary memory that is touched first and then registered, which holds
 * the driver's lock for a shorter time.
 */
public final class GpuPinnedMemory implements PinnedMemory {
    private final GpuCalls calls;
    private final CallChecks checks;
    private final GpuSettings settings;
    private final BackendContext context;

    /** Which way a block was made is remembered, since the setting may change before it is freed. */
    private final Set<Long> registered;

    /** Wraps a driver's calls. */
    public GpuPinnedMemory(DriverSession session, GpuCalls calls, CallChecks checks, GpuSettings settings) {
        this.calls = calls;
        this.checks = checks;
        this.settings = settings;
        context = session.context();
        registered = session.shared("registered host memory", ConcurrentSkipListSet::new);
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        if (!settings.registersHostMemory(context)) {
            return checks.longFrom(
                    device, "allocateHost", out -> calls.allocateHost(out, bytes, GpuCalls.HOST_PORTABLE));
        }
        long pages = HostPages.roundUp(bytes);
        long address = HostMemory.allocate(pages, HostPages.BYTES);
        try {
            HostPages.touch(address, pages, GpuSettings.registerThreads(context));
            checks.check(calls.registerHost(address, pages, GpuCalls.HOST_PORTABLE), device, "registerHost");
        } catch (RuntimeException | Error e) {
            HostMemory.free(address);
            throw e;
        }
        registered.add(address);
        return address;
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        if (!registered.contains(address)) {
            checks.check(calls.freeHost(address), device, "freeHost");
            return;
        }
        checks.check(calls.unregisterHost(address), device, "unregisterHost");
        registered.remove(address);
        HostMemory.free(address);
    }
}
