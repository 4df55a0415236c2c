package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendContext;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.HostMemory;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Pinned memory: from the driver, or on request ordinary memory that is touched first and then registered, which holds
 * the driver's lock for a shorter time.
 */
public final class GpuPinnedMemory implements PinnedMemory {
    private static final int INVALID_VALUE = 1;

    private final GpuCalls calls;
    private final CaptureMode captureMode;
    private final CallChecks checks;
    private final GpuSettings settings;
    private final BackendContext context;

    /** Which way a block was made is remembered, since the setting may change before it is freed. */
    private final Set<Long> registered;

    /** Wraps a driver's calls. */
    public GpuPinnedMemory(DriverSession session, GpuCalls calls, CallChecks checks, GpuSettings settings) {
        this(session, calls, checks, settings, CaptureMode.FIXED);
    }

    /**
     * Wraps a driver's calls, and frees without harm to a capture.
     *
     * @since 0.2
     */
    public GpuPinnedMemory(
            DriverSession session, GpuCalls calls, CallChecks checks, GpuSettings settings, CaptureMode captureMode) {
        this.captureMode = captureMode;
        this.calls = calls;
        this.checks = checks;
        this.settings = settings;
        context = session.context();
        registered = session.shared("registered host memory", ConcurrentSkipListSet::new);
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        if (!settings.registersHostMemory(context)) {
            try (Scratch scratch = Scratch.open()) {
                long out = scratch.word();
                checkPin(calls.allocateHost(out, bytes, GpuCalls.HOST_PORTABLE), device, "allocateHost", bytes);
                return scratch.getLong(out);
            }
        }
        long pages = HostPages.roundUp(bytes);
        long address = HostMemory.allocate(pages, HostPages.BYTES);
        try {
            HostPages.touch(address, pages, GpuSettings.registerThreads(context));
            checkPin(calls.registerHost(address, pages, GpuCalls.HOST_PORTABLE), device, "registerHost", bytes);
        } catch (RuntimeException | Error e) {
            HostMemory.free(address);
            throw e;
        }
        registered.add(address);
        return address;
    }

    /** Both drivers may answer "invalid value" when they cannot pin so much, and no other argument can be wrong. */
    private void checkPin(int status, int device, String method, long bytes) {
        if (status == INVALID_VALUE && bytes > 0) {
            AccelportException refusal = checks.errors().failure(status, device, checks.symbol(method));
            throw new OutOfDeviceMemoryException(
                    "The driver cannot pin " + ByteSizes.format(bytes) + " of host memory: " + refusal.getMessage(),
                    refusal);
        }
        checks.check(status, device, method);
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        if (!registered.contains(address)) {
            checks.check(captureMode.relaxed(calls::freeHost, address), device, "freeHost");
            return;
        }
        checks.check(captureMode.relaxed(calls::unregisterHost, address), device, "unregisterHost");
        registered.remove(address);
        HostMemory.free(address);
    }
}
