package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.HandleDescription;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Tells which launch failed, and why. While it is on, launches are recorded with their callers, and each {@linkplain
 * KernelModule#assertingKernel asserting kernel} is given memory to write its failures to. After a failure every wait on
 * that device throws {@link DeviceAssertionException} until {@link #clear}; the device itself stays usable.
 *
 * <p>It starts on if {@code ACCELPORT_DEVICE_ASSERTIONS} or the system property {@code accelport.device.assertions} is
 * {@code true}. On a backend without {@link io.accelport.spi.kernel.AssertionMemory}, launching an asserting kernel
 * while it is on throws {@link io.accelport.spi.UnsupportedFeatureException}.
 */
public final class DeviceAssertions {
    private static final int DEEPEST_STACK = 32;

    private final LaunchRing ring = new LaunchRing();
    private final List<AssertionBuffer> buffers = new CopyOnWriteArrayList<>();
    private final ReentrantLock creation = new ReentrantLock();

    /** How many frames a launch records; 0 while off. */
    private volatile int frames;

    DeviceAssertions(boolean enabled) {
        frames = enabled ? 1 : 0;
    }

    /** Switches assertions on for launches from now on, recording the file, method and line of each caller. */
    public void enable() {
        frames = 1;
    }

    /** As {@link #enable}, and also records each caller's stack, which is slower. */
    public void enableWithStacks() {
        frames = DEEPEST_STACK;
    }

    /** Switches assertions off for launches from now on. Failures so far stay until {@link #clear}. */
    public void disable() {
        frames = 0;
    }

    /** Tells whether assertions are on. */
    public boolean isEnabled() {
        return frames != 0;
    }

    /** Tells whether any has failed so far. It makes no driver call and waits for nothing. */
    public boolean hasFailed() {
        return buffers.stream().anyMatch(AssertionBuffer::hasFailed);
    }

    /** Waits for each device that has run an asserting kernel, and returns the failures. It works on a lost device too. */
    public AssertionReport snapshot() {
        AssertionReport report = new AssertionReport(List.of(), 0, ring.launches());
        for (AssertionBuffer buffer : buffers) {
            report = report.followedBy(buffer.snapshot());
        }
        return report;
    }

    /** Waits for each device that has run an asserting kernel, and forgets its failures. */
    public void clear() {
        buffers.forEach(AssertionBuffer::clear);
    }

    /** Returns the launch's generation. */
    long noteLaunch(Kernel kernel, DriverStream driverStream) {
        return ring.add(
                kernel.name(),
                driverStream.context().driver().id(),
                driverStream.handle(),
                HandleDescription.callerSite(Math.max(1, frames)));
    }

    AssertionBuffer bufferOf(DeviceContext context) {
        if (context.driver().faultMonitor() instanceof AssertionBuffer known) {
            return known;
        }
        creation.lock();
        try {
            if (context.driver().faultMonitor() instanceof AssertionBuffer known) {
                return known;
            }
            AssertionBuffer buffer = new AssertionBuffer(context, ring);
            buffers.removeIf(AssertionBuffer::isObsolete);
            buffers.add(buffer);
            context.driver().watch(buffer);
            return buffer;
        } finally {
            creation.unlock();
        }
    }
}
